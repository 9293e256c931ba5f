#include <fmt/format.h>
#include <gtest/gtest.h>

#include <fstream>
#include <set>

#include "base/json.h"
#include "base/text.h"
#include "model/gguf_header.h"
#include "model/twin_layout.h"
#include "support/engines.h"
#include "support/sandbox.h"

namespace rigbench::model {
namespace {

namespace fs = std::filesystem;

// Everyday and technical prose in equal parts.
constexpr std::string_view kEnglish =
    "Write a short story about a lighthouse keeper who finds a letter in a bottle after a storm. She has not "
    "spoken to anyone for three weeks, and the handwriting looks like her brother's. Then list the ten most "
    "useful things to pack for a long journey, with one reason for each.\n"
    "Explain how a database keeps transactions consistent when the power fails halfway through a write. Compare "
    "write-ahead logging with shadow paging, describe what happens during recovery, and say why checkpoints "
    "matter. Finally, define photosynthesis in 2 sentences for a curious child.";

std::string after(const std::string& text, std::string_view label) {
  const auto at = text.rfind(label);
  if (at == std::string::npos) throw std::runtime_error(fmt::format("no '{}' in:\n{}", label, text));
  return text.substr(at + label.size());
}

fs::path real_model(const std::string& quant) {
  const fs::path store = testing::real_model_store();
  std::ifstream manifest(store / "manifests/registry.ollama.ai/library/smollm2" / ("135m-instruct-" + quant));
  const std::string digest = Json::parse(manifest)["layers"][0]["digest"];
  return store / "blobs" / replace_all(digest, ":", "-");
}

class RealEngines : public ::testing::Test {
 protected:
  Finished succeed(const std::vector<std::string>& arguments) const {
    Finished result = run_program({arguments, sandbox.environment, sandbox.path()}, 300);
    if (result.exit_code != 0) throw std::runtime_error(arguments[0] + " failed:\n" + result.output + result.errors);
    return result;
  }

  Finished llama(std::vector<std::string> arguments) const {
    arguments[0] = testing::llama_server_path().replace_filename(arguments[0]);
    return succeed(arguments);
  }

  fs::path written(const Twin& twin) const {
    write_twin(twin, sandbox.path("twin.gguf"), {});
    return sandbox.path("twin.gguf");
  }

  // A hole in place of the weights, for tools that read only the header.
  fs::path hollow(const Twin& twin) const {
    fs::path path = sandbox.write("hollow.gguf", twin_header(twin_model(twin)));
    fs::resize_file(path, twin_bytes(twin));
    return path;
  }

  std::size_t tokens(const fs::path& model, std::string_view text) const {
    const std::string file = sandbox.write("text", std::string(text));
    return Json::parse(llama({"llama-tokenize", "-m", model, "-f", file, "--ids", "--no-bos"}).output).size();
  }

  testing::Sandbox sandbox;
};

TEST_F(RealEngines, LlamaCppChecksAndRunsEveryTensorType) {
  for (const Twin& twin : {find_twin("smollm2-135m", "f16", 2), find_twin("smollm2-135m", "q8_0", 2),
                           find_twin("smollm2-135m", "q4_0", 2), find_twin("llama-3.2-1b", "q4_0", 1)}) {
    const Finished result = llama({"llama-completion", "-m", written(twin), "--check-tensors", "-p", "the", "-n", "8",
                                   "-c", "256", "-t", "1", "--seed", "1", "--no-display-prompt", "--no-warmup"});
    // The first token belongs to the prompt's pass.
    EXPECT_TRUE(contains(after(result.errors, "  eval time ="), " 7 runs")) << result.errors;
    EXPECT_GE(trim(result.output).size(), 8) << result.output;
    EXPECT_EQ(printable(trim(result.output)), trim(result.output));
  }
}

TEST_F(RealEngines, OllamaGivesFullAndVariedRepliesOfOneChunkAToken) {
  const std::string ollama = testing::ollama_path();
  sandbox.environment["OLLAMA_HOST"] = "127.0.0.1:0";
  sandbox.environment["OLLAMA_NO_CLOUD"] = "1";
  Process server({{ollama, "serve"}, sandbox.environment});
  while (!contains(server.errors(), "Listening on ")) ASSERT_EQ(server.wait(0.05), std::nullopt) << server.errors();
  const std::string address = split(after(server.errors(), "Listening on "), ' ')[0];
  sandbox.environment["OLLAMA_HOST"] = address;
  sandbox.write("Modelfile", "FROM ./twin.gguf\n");

  // Tied embeddings favour the last token most at one layer; activations drift most at full depth.
  for (const Twin& twin :
       {find_twin("smollm2-135m", "f16", 1), find_twin("smollm2-135m", "q8_0", 1), find_twin("smollm2-135m", "q4_0")}) {
    written(twin);
    succeed({ollama, "create", "twin"});
    const Json options{{"temperature", 0.8}, {"top_k", 40},        {"repeat_penalty", 1},
                       {"seed", 1},          {"num_predict", 100}, {"num_thread", 1}};
    const Json request{{"model", "twin"}, {"raw", true}, {"prompt", "Un café?\n"}, {"options", options}};
    const std::string reply =
        succeed({"curl", "-sS", "--noproxy", "*", "-d", request.dump(), address + "/api/generate"}).output;
    const auto lines = split(trim(reply), '\n');
    ASSERT_EQ(lines.size(), 101) << reply;
    EXPECT_EQ(Json::parse(lines.back())["eval_count"], 100);
    std::set<std::string> chunks;
    for (int i = 0; i < 100; ++i) chunks.emplace(trim(Json::parse(lines[i])["response"].get<std::string>()));
    EXPECT_FALSE(chunks.contains(""));
    EXPECT_GT(chunks.size(), 25) << reply;
  }
}

TEST_F(RealEngines, CommonWordsAreOneTokenEach) {
  const auto words = single_token_words();
  ASSERT_GE(std::set(words.begin(), words.end()).size(), 200);
  const std::string text = fmt::format("{}", fmt::join(words, " "));
  EXPECT_EQ(tokens(real_model("fp16"), " " + text), words.size());
  // A twin's tokenizer adds the first space itself.
  EXPECT_EQ(tokens(hollow(find_twin("smollm2-135m", "q4_0")), text), words.size());
  EXPECT_EQ(tokens(hollow(find_twin("llama-3.2-1b", "q4_0")), text), words.size());
}

TEST_F(RealEngines, EnglishTakesNearlyTheRealNumberOfTokens) {
  const auto real = static_cast<double>(tokens(real_model("fp16"), kEnglish));
  for (const char* name : {"smollm2-135m", "llama-3.2-1b"}) {
    const auto twin = static_cast<double>(tokens(hollow(find_twin(name, "q4_0")), kEnglish));
    fmt::print("{}: {} tokens against SmolLM2's {}\n", name, twin, real);
    EXPECT_LT(twin / real, 1.5);
  }
}

TEST_F(RealEngines, HeadersFromOllamaAndTheSplitToolAreRead) {
  EXPECT_EQ(read_gguf_header(real_model("fp16")).quant, "f16");
  llama({"llama-gguf-split", "--split-max-tensors", "100", real_model("q8_0"), "real"});
  const GgufHeader header = read_gguf_header(sandbox.path("real-00001-of-00003.gguf"));
  EXPECT_EQ(header.architecture, "llama");
  EXPECT_EQ(header.quant, "q8_0");
  EXPECT_EQ(header.layers, 30);
  EXPECT_EQ(header.trained_context, 8192);
  EXPECT_FALSE(header.is_twin);
  EXPECT_EQ(header.parts.size(), 3);
  EXPECT_NEAR(header.file_bytes, fs::file_size(real_model("q8_0")), 1000);
}

}  // namespace
}  // namespace rigbench::model
