#include "model/twin.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstring>

#include "base/descriptor.h"
#include "base/error.h"
#include "base/files.h"
#include "base/interrupt.h"
#include "base/numbers.h"
#include "base/text.h"
#include "model/quant.h"
#include "model/random_weights.h"
#include "model/shapes.h"
#include "model/twin_layout.h"
#include "model/vocabulary.h"

namespace rigbench::model {
namespace fs = std::filesystem;
namespace {

constexpr std::uint64_t kChunkBytes = std::uint64_t{1} << 20U;

using Sink = std::function<void(std::span<const char>)>;

std::uint64_t weight_bytes(const Twin& twin) {
  std::uint64_t bytes = 0;
  for (const gguf::Tensor& tensor : twin_tensors(twin)) bytes += gguf::aligned(tensor.bytes());
  return bytes;
}

void require_space(const fs::path& file, const fs::path& shown, std::uint64_t bytes) {
  std::error_code error;
  if (!fs::is_regular_file(file, error)) return;
  const fs::space_info space = fs::space(file, error);
  if (error || space.available >= bytes) return;
  throw InputError(fmt::format("{}: this twin needs {}, but only {} is free there", shown.string(),
                               format_bytes(static_cast<double>(bytes)),
                               format_bytes(static_cast<double>(space.available))));
}

void stream_weights(const Twin& twin, const Sink& sink) {
  RandomWeights random;
  std::vector<char> chunk;
  for (const gguf::Tensor& tensor : twin_tensors(twin)) {
    const std::uint64_t row_bytes = tensor.row_bytes();
    // A row of zeros gives a logit of zero, which is never among the likeliest.
    const std::uint64_t zero_rows = tensor.name == output_tensor(twin) ? kSilentTokens : 0;
    sink(std::string(zero_rows * row_bytes, '\0'));

    // At this size a matrix keeps its input's size, so activations and logits stay near one at any depth.
    const double size = 1 / std::sqrt(static_cast<double>(tensor.columns));
    const std::uint64_t rows_at_once = kChunkBytes / row_bytes + 1;
    for (std::uint64_t row = zero_rows; row < tensor.rows; row += rows_at_once) {
      chunk.resize(std::min(rows_at_once, tensor.rows - row) * row_bytes);
      random.fill(chunk, tensor.type, size);
      sink(chunk);
    }
    sink(std::string(gguf::aligned(tensor.bytes()) - tensor.bytes(), '\0'));
  }
}

}  // namespace

Twin find_twin(std::string_view name, std::string_view quant, std::optional<int> layers) {
  const Shape& shape = find_shape(name);
  Twin twin{std::string(shape.name), canonical_quant(quant), layers};
  if (twin.quant != "f16" && twin.quant != "q8_0" && twin.quant != "q4_0") {
    throw InputError(
        fmt::format("twins come in f16, q8_0 and q4_0, not '{}'. llama-quantize makes others from an f16 twin.",
                    shorten(quant, 80)));
  }
  const auto all = static_cast<int>(shape.layers);
  if (layers && (*layers < 1 || *layers > all)) {
    throw InputError(fmt::format("a twin of {} has from 1 to {} layers, not {}", shape.name, all, *layers));
  }
  if (layers == all) twin.layers.reset();
  return twin;
}

std::uint64_t twin_bytes(const Twin& twin) {
  return twin_header(twin).size() + weight_bytes(twin);
}

void write_twin(const Twin& twin, const fs::path& path,
                const std::function<void(std::uint64_t done, std::uint64_t total)>& progress) {
  const std::string header = twin_header(twin);
  const std::uint64_t total = header.size() + weight_bytes(twin);
  const auto failure = [&path] {
    return InputError(fmt::format("{}: cannot write it: {}", path.string(), std::strerror(errno)));
  };

  replace_file(path, [&](const fs::path& partial) {
    require_space(partial, path, total);
    const Descriptor file(open(partial.c_str(), O_WRONLY | O_CLOEXEC));
    if (!file) throw failure();
    std::uint64_t done = 0;
    const Sink sink = [&](std::span<const char> bytes) {
      while (!bytes.empty()) {
        throw_if_interrupted();
        const ssize_t count = write(file.get(), bytes.data(), bytes.size());
        if (count < 0) throw failure();
        bytes = bytes.subspan(static_cast<std::size_t>(count));
        done += static_cast<std::uint64_t>(count);
        if (progress) progress(done, total);
      }
    };
    sink(header);
    stream_weights(twin, sink);
    // Otherwise the kernel writes the file back during the measurement that follows. Pipes cannot be synced.
    if (fsync(file.get()) != 0 && errno != EINVAL) throw failure();
    throw_if_interrupted();
  });
}

}  // namespace rigbench::model
