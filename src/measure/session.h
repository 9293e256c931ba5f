#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/engine.h"
#include "launch/server.h"
#include "measure/conditions.h"
#include "measure/placement.h"
#include "measure/workshop.h"

namespace rigbench::measure {

// One model loaded once into one engine.
class Session {
 public:
  struct Taken {
    store::Sample sample;
    std::vector<store::Reading> readings;
    std::string reply;
    bool engine_lost = false;  // It died or hangs, and this session can give no more.
  };

  Session(Workshop& workshop, const study::Group& group);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  // Starts or attaches, times the cold load, warms up and checks where the model went.
  // Throws a std::runtime_error whose message is fit to be the samples' reason.
  store::Load open();

  // Fills in what the load showed: basis, quant, rig and GPU count.
  void describe(store::Cell& cell) const;

  Taken take(const study::PlannedCell& cell, int repeat);

 private:
  void start_engine();
  void load();
  void time_cold_load();
  void warm_up();
  void inspect();
  void measure_idle();
  Workers workers() const;
  std::vector<engine::Request> requests(const std::string& prompt, int depth, int streams, int max_tokens, int seed);

  Workshop& workshop_;
  const study::Spec& spec_;
  const study::Group& group_;
  const study::Variant& variant_;
  const study::ModelSource& model_;
  std::optional<launch::Devices> devices_;  // Empty for a server that chooses for itself.
  engine::Setup setup_;
  std::unique_ptr<launch::Server> server_;
  std::unique_ptr<engine::Engine> engine_;
  std::optional<pid_t> engine_pid_;
  std::map<int, double> memory_before_;
  engine::Facts facts_;
  Placement placement_;
  store::Load load_;
  std::optional<std::string> energy_scope_;
};

}  // namespace rigbench::measure
