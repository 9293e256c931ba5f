#include <gtest/gtest.h>

#include <csignal>
#include <set>

#include "support/fake_engine.h"
#include "support/fake_machine.h"
#include "support/runs.h"
#include "support/waiting.h"

namespace rigbench::testing {
namespace {

class Started {
 public:
  explicit Started(const std::string& script) : engine(sandbox, script) { sandbox.write("two.txt", "One.\nTwo.\n"); }

  static std::vector<std::string> arguments(const std::string& flags) {
    return words("run --engine ollama --prompts two.txt --max-tokens 8 " + flags,
                 {"--engine-path", FakeEngine::path()});
  }

  void expect_each_sample_once(std::size_t count) const {
    std::set<std::string> seen;
    for (const Json& sample : stored_samples(sandbox)) {
      EXPECT_EQ(sample["output_tokens"], 8);
      EXPECT_TRUE(
          seen.insert(Json{sample["study"], sample["model"], sample["prompt"], sample["repeat"]}.dump()).second);
    }
    EXPECT_EQ(seen.size(), count);
  }

  Sandbox sandbox;
  FakeMachine machine{sandbox};
  FakeEngine engine;
};

bool has_said(const Process& process, const std::string& text) {
  return eventually([&] { return contains(process.errors(), text); });
}

// The fourth sample of the first engine never ends.
const std::string kHangs = R"({"samples": {"4": {"fault": "silence"}}})";

TEST(Resume, AfterAKillEverySampleIsTakenExactlyOnce) {
  for (const bool alone : {true, false}) {
    Started run(kHangs);
    const auto arguments = Started::arguments("--model a b --runs 3");
    Process first(run.sandbox.command(arguments));
    ASSERT_TRUE(has_said(first, "#2"));
    EXPECT_HAS(run.sandbox.run(words("run --resume")).errors, "being run by another rigbench");
    kill(first.pid(), SIGKILL);
    ASSERT_TRUE(eventually([&] { return processes_of(run.sandbox).empty(); }, 20));
    EXPECT_TRUE(std::filesystem::is_empty(run.sandbox.path(".cache/rigbench/scratch")));
    const Json before = stored_samples(run.sandbox);
    EXPECT_EQ(before.size(), 3U);

    run.sandbox.write("fake/script.json", "{}");
    EXPECT_HAS(run.sandbox.run(Started::arguments("--model c --resume")).errors, "no study with these arguments");
    if (alone) std::filesystem::remove(run.sandbox.path("two.txt"));
    run.sandbox.json(alone ? words("run --resume") : words("run --resume", {arguments.begin() + 1, arguments.end()}));
    run.expect_each_sample_once(12);
    EXPECT_EQ(stored_samples(run.sandbox)[2]["decode_tps"], before[2]["decode_tps"]);
    EXPECT_HAS(run.sandbox.run(words("run --resume")).errors, "already finished");
    run.expect_each_sample_once(12);
  }
}

TEST(Interrupt, CtrlCStopsTheEngineAndKeepsWhatIsFinished) {
  Started run(kHangs);
  Process process(run.sandbox.command(Started::arguments("--model a --runs 3")));
  ASSERT_TRUE(has_said(process, "#2"));
  kill(process.pid(), SIGINT);
  EXPECT_EQ(process.wait(20), 130);
  EXPECT_HAS(process.errors(), "--resume");
  EXPECT_TRUE(processes_of(run.sandbox).empty());
  EXPECT_TRUE(std::filesystem::is_empty(run.sandbox.path(".cache/rigbench/scratch")));
  run.expect_each_sample_once(3);
}

TEST(Sharing, TwoRunsMayCreateAndFillOneDatabase) {
  Started run("{}");
  Process first(run.sandbox.command(Started::arguments("--model a --runs 10")));
  Process second(run.sandbox.command(Started::arguments("--model a --runs 10")));
  EXPECT_EQ(first.wait(120), 0) << first.errors();
  EXPECT_EQ(second.wait(120), 0) << second.errors();
  run.expect_each_sample_once(40);
}

// A limit on file size fails writes as a full disk does, and needs no mount.
TEST(FullDisk, LosesNoFinishedSampleAndCanBeResumed) {
  Started run("{}");
  Program limited = run.sandbox.command(Started::arguments("--model a --runs 20"));
  limited.arguments.insert(limited.arguments.begin(), {"prlimit", "--fsize=300000"});
  const Finished result = run_program(limited, 120);
  EXPECT_EQ(result.exit_code, 2);
  EXPECT_HAS(result.errors, "What was stored before is safe");
  const std::size_t reported = split(replace_all(result.errors, "tokens/s", "\a"), '\a').size() - 1;
  EXPECT_GT(reported, 0U);
  EXPECT_LT(reported, 40U);
  run.expect_each_sample_once(reported);
  run.sandbox.json(words("run --resume"));
  run.expect_each_sample_once(40);
}

// ollama-benchmark#15, LocalScore#8
TEST(EngineDeath, OneModelFailsWithTheLogAndTheOthersRun) {
  for (const char* script : {R"({"models": {"b": {"warm_up": {"fault": "exit"}}}})",
                             R"({"models": {"b": {"samples": {"1": {"fault": "exit"}}}}})"}) {
    Started run(script);
    run.sandbox.json(Started::arguments("--model a b c --runs 2"), 1);
    const Json samples = stored_samples(run.sandbox);
    EXPECT_EQ(samples.size(), 12U);
    for (const Json& sample : samples) {
      EXPECT_EQ(sample["status"], sample["model"] == "b" ? "failed" : "ok");
      if (sample["model"] != "b") continue;
      EXPECT_HAS(sample["reason"], "the engine died (exit code 3)");
      EXPECT_HAS(sample["reason"], "CUDA error: out of memory");
    }
  }
}

TEST(EngineDeath, AnEngineKilledMidStudyCostsOneSampleAndIsRestarted) {
  Started run(kHangs);
  Process process(run.sandbox.command(Started::arguments("--model a --runs 3")));
  ASSERT_TRUE(has_said(process, "#2"));
  kill(run.engine.starts().at(0)["pid"], SIGKILL);
  EXPECT_EQ(process.wait(60), 1);
  std::vector<std::string> statuses;
  for (const Json& sample : stored_samples(run.sandbox)) statuses.push_back(sample["status"]);
  EXPECT_EQ(join(statuses, " "), "ok ok ok failed ok ok");
}

TEST(Sampling, PromptsAreInterleavedWithinOneLoad) {
  Started run("{}");
  run.sandbox.json(Started::arguments("--model a --runs 4"));
  EXPECT_EQ(run.engine.starts().size(), 1U);
  const Json samples = stored_samples(run.sandbox);
  ASSERT_EQ(samples.size(), 8U);
  for (std::size_t i = 0; i < samples.size(); ++i) EXPECT_EQ(samples[i]["repeat"], i / 2 + 1);
}

TEST(Sampling, WithoutRunsItRecordsWhyItStopped) {
  Started run("{}");
  const Json precise = run.sandbox.json(Started::arguments("--model a --precision 100%"))["cells"][0];
  EXPECT_EQ(precise["stopped_by"], "precision");
  EXPECT_GE(precise["samples"], 6);
  const Json hurried = run.sandbox.json(Started::arguments("--model a --precision 0% --time-budget 0"))["cells"][0];
  EXPECT_EQ(hurried["stopped_by"], "time_budget");
  EXPECT_EQ(hurried["samples"], 3);
}

TEST(Progress, ATerminalGetsALiveLineWithTheTimeLeftAndALogGetsNone) {
  Started run("{}");
  Program program = run.sandbox.command(Started::arguments("--model a --runs 3"));
  EXPECT_FALSE(contains(run_program(program, 60).errors, "\r"));
  program.environment["TERM"] = "xterm";
  program.arguments = {"script", "--quiet", "--command", join(program.arguments, " "), "/dev/null"};
  const std::string screen = run_program(program, 60).output;
  EXPECT_HAS(screen, "\r\x1b[K[########--------]  50%  about ");
  EXPECT_HAS(screen, " s left");
}

}  // namespace
}  // namespace rigbench::testing
