#include "support/fake_engine.h"

#include "base/json.h"
#include "base/text.h"
#include "support/paths.h"
#include "support/waiting.h"

namespace rigbench::testing {

FakeEngine::FakeEngine(Sandbox& sandbox, const std::string& script) : sandbox_(sandbox) {
  sandbox.environment["FAKE_ENGINE_DIR"] = sandbox.write("fake/script.json", Json::parse(script).dump()).parent_path();
}

std::string FakeEngine::path() {
  return build_folder() / "tests/fake_engine";
}

const std::string& FakeEngine::url() {
  if (process_) return url_;
  process_.emplace(Program{.arguments = {path()}, .environment = sandbox_.environment});
  if (!eventually([&] { return process_->output().ends_with('\n'); })) throw std::runtime_error(process_->errors());
  return url_ = "http://127.0.0.1:" + std::string(trim(process_->output()));
}

std::vector<Json> FakeEngine::log() const {
  std::vector<Json> entries;
  for (const auto& line : split(sandbox_.read("fake/log.jsonl"), '\n')) entries.push_back(parse_json(line));
  return entries;
}

std::vector<Json> FakeEngine::starts() const {
  auto entries = log();
  std::erase_if(entries, [](const Json& entry) { return !entry.contains("arguments"); });
  return entries;
}

std::vector<Json> FakeEngine::requests(const std::string& path) const {
  auto entries = log();
  std::erase_if(entries, [&](const Json& entry) { return text_at(entry, "/path") != path; });
  return entries;
}

}  // namespace rigbench::testing
