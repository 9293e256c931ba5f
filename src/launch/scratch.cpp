#include "launch/scratch.h"

#include <fcntl.h>
#include <sys/file.h>

#include "base/digest.h"
#include "base/environment.h"

namespace rigbench::launch {
namespace fs = std::filesystem;
namespace {

// The kernel drops the lock when its holder dies, however that happens.
Descriptor lock_folder(const fs::path& path, int how) {
  Descriptor folder(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  return folder && flock(folder.get(), how) == 0 ? std::move(folder) : Descriptor();
}

}  // namespace

Scratch::Scratch() {
  const fs::path root = cache_folder() / "scratch";
  fs::create_directories(root);
  // No other run may see the new folder before it is locked.
  const Descriptor turn = lock_folder(root, LOCK_EX);
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(root)) {
    if (lock_folder(entry.path(), LOCK_EX | LOCK_NB)) fs::remove_all(entry.path(), ignored);
  }
  path_ = root / random_id().substr(0, 12);
  fs::create_directory(path_);
  lock_ = lock_folder(path_, LOCK_EX);
  keeper_.emplace(std::nullopt, std::vector<std::string>{"/bin/rm", "-rf", "--", path_});
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace rigbench::launch
