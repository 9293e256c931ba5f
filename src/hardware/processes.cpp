#include "hardware/processes.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <map>

#include "base/numbers.h"
#include "base/text.h"
#include "hardware/monitor.h"
#include "hardware/system_files.h"

namespace rigbench::hardware {
namespace fs = std::filesystem;
namespace {

fs::path folder_of(pid_t pid) {
  return fmt::format("/proc/{}", pid);
}

Pids all_processes() {
  Pids pids;
  for (const fs::path& folder : entries("/proc")) {
    if (const auto pid = to_integer(folder.filename().native())) pids.insert(static_cast<pid_t>(*pid));
  }
  return pids;
}

// The sum of fields of /proc/PID/stat, numbered as in proc(5). The second, the name, may hold anything.
std::int64_t stat_sum(pid_t pid, std::size_t first, std::size_t last) {
  const std::string text = file_text(folder_of(pid) / "stat").value_or("");
  const auto fields = words(std::string_view(text).substr(text.rfind(')') + 1));
  std::int64_t sum = 0;
  for (std::size_t i = first - 3; i <= last - 3 && i < fields.size(); ++i) sum += to_integer(fields[i]).value_or(0);
  return sum;
}

std::vector<pid_t> listed_children(pid_t pid) {
  std::vector<pid_t> children;
  for (const fs::path& thread : entries(folder_of(pid) / "task")) {
    for (const std::string& word : words(file_text(thread / "children").value_or(""))) {
      if (const auto child = to_integer(word)) children.push_back(static_cast<pid_t>(*child));
    }
  }
  return children;
}

// As a descriptor's link names them: "socket:[inode]".
std::set<std::string> listening_sockets(int port) {
  constexpr std::string_view kListening = "0A";
  std::set<std::string> sockets;
  for (const char* table : {"/proc/net/tcp", "/proc/net/tcp6"}) {
    for (const std::string& line : file_lines(table)) {
      const auto fields = words(line);
      if (fields.size() > 9 && fields[3] == kListening && fields[1].ends_with(fmt::format(":{:04X}", port))) {
        sockets.insert(fmt::format("socket:[{}]", fields[9]));
      }
    }
  }
  return sockets;
}

Listener::Role role_of(pid_t pid) {
  const std::string name = file_text(folder_of(pid) / "comm").value_or("");
  const auto among = [&](std::initializer_list<const char*> names) {
    return std::ranges::any_of(names, [&](const char* start) { return name.starts_with(start); });
  };
  if (among({"ollama", "llama-server"})) return Listener::Role::engine;
  if (among({"ssh", "autossh", "socat", "kubectl", "cloudflared"})) return Listener::Role::tunnel;
  const bool proxy = among({"docker-proxy", "rootless", "slirp4netns", "pasta", "passt", "conmon", "nginx", "caddy",
                            "haproxy", "traefik", "systemd"});
  return proxy ? Listener::Role::proxy : Listener::Role::other;
}

}  // namespace

Pids process_tree(std::optional<pid_t> root) {
  if (!root || !present(folder_of(*root))) return {};
  // Most kernels list each thread's children. On the others, every process must be asked for its parent.
  const bool listed = present("/proc/thread-self/children");
  std::map<pid_t, std::vector<pid_t>> children;
  if (!listed) {
    for (const pid_t pid : all_processes()) children[static_cast<pid_t>(stat_sum(pid, 4, 4))].push_back(pid);
  }
  Pids tree;
  for (std::vector<pid_t> waiting{*root}; !waiting.empty();) {
    const pid_t pid = waiting.back();
    waiting.pop_back();
    if (!tree.insert(pid).second) continue;
    for (const pid_t child : listed ? listed_children(pid) : children[pid]) waiting.push_back(child);
  }
  return tree;
}

double cpu_seconds(const Pids& pids) {
  std::int64_t ticks = 0;
  for (const pid_t pid : pids) ticks += stat_sum(pid, 14, 17);
  return static_cast<double>(ticks) / static_cast<double>(sysconf(_SC_CLK_TCK));
}

std::optional<double> resident_bytes(const Pids& pids) {
  double pages = 0;
  for (const pid_t pid : pids) {
    const auto fields = words(file_text(folder_of(pid) / "statm").value_or(""));
    if (fields.size() > 1) pages += to_number(fields[1]).value_or(0);
  }
  return pages > 0 ? std::optional(pages * static_cast<double>(sysconf(_SC_PAGESIZE))) : std::nullopt;
}

std::optional<Listener> process_listening_on(int port) {
  const auto sockets = listening_sockets(port);
  if (sockets.empty()) return std::nullopt;
  // Workers inherit the socket, and the lowest number is as a rule their parent.
  for (const pid_t pid : all_processes()) {
    for (const fs::path& descriptor : entries(folder_of(pid) / "fd")) {
      if (sockets.contains(link_target(descriptor))) return Listener{pid, role_of(pid)};
    }
  }
  return std::nullopt;
}

}  // namespace rigbench::hardware
