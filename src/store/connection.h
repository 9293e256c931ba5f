#pragma once

#include <SQLiteCpp/Database.h>
#include <SQLiteCpp/Statement.h>

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "store/records.h"

// SQLite plumbing, private to this folder.
namespace rigbench::store {

// One use of a prepared statement. Values are bound, and columns read, from left to right.
class Query {
 public:
  explicit Query(SQLite::Statement& statement) : statement_(statement) {}
  Query(const Query&) = delete;
  Query& operator=(const Query&) = delete;
  ~Query() { statement_.tryReset(); }

  template <typename... T>
  Query& bind(const T&... values) {
    (bind_one(values), ...);
    return *this;
  }

  void run() { statement_.exec(); }

  bool next_row() {
    column_ = 0;
    return statement_.executeStep();
  }

  template <typename... T>
  void read(T&... values) {
    (read_one(values), ...);
  }

 private:
  template <typename T>
  void bind_one(const T& value) {
    statement_.bind(++bound_, value);
  }
  template <typename T>
  void bind_one(const std::optional<T>& value) {
    value ? bind_one(*value) : statement_.bind(++bound_);
  }

  void read_one(int& value) { value = statement_.getColumn(column_++).getInt(); }
  void read_one(Id& value) { value = statement_.getColumn(column_++).getInt64(); }
  void read_one(double& value) { value = statement_.getColumn(column_++).getDouble(); }
  void read_one(std::string& value) { value = statement_.getColumn(column_++).getString(); }
  template <typename T>
  void read_one(std::optional<T>& value) {
    if (statement_.isColumnNull(column_)) {
      value.reset();
      ++column_;
    } else {
      read_one(value.emplace());
    }
  }

  SQLite::Statement& statement_;
  int bound_ = 0;
  int column_ = 0;
};

class Connection {
 public:
  Connection(const std::filesystem::path& path, bool writing);

  // Statements are prepared once. A query must end before the same SQL is used again.
  SQLite::Statement& prepared(const std::string& sql);
  Id last_id() const { return database_.getLastInsertRowid(); }
  void transaction(const std::function<void()>& work);

 private:
  SQLite::Database database_;
  std::map<std::string, SQLite::Statement> statements_;
  bool writing_;
  bool in_transaction_ = false;
};

}  // namespace rigbench::store
