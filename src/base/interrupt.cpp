#include "base/interrupt.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>
#include <thread>

#include "base/clock.h"
#include "base/error.h"

namespace rigbench {
namespace {

std::atomic<bool> raised{false};

}  // namespace

void catch_interrupts() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action {};
    sigaction(signal, nullptr, &action);
    // nohup asks for an overnight study to survive its terminal.
    if (signal == SIGHUP && action.sa_handler == SIG_IGN) continue;
    action.sa_handler = [](int /*signal*/) { raised = true; };
    action.sa_flags = static_cast<int>(signal == SIGINT ? SA_RESTART | SA_RESETHAND : SA_RESTART);
    sigaction(signal, &action, nullptr);
  }
}

void throw_if_interrupted() {
  if (raised) throw Interrupted();
}

void pause_for(double seconds) {
  const double end = now_s() + seconds;
  do {
    throw_if_interrupted();
    std::this_thread::sleep_for(std::chrono::duration<double>(std::min(end - now_s(), 0.05)));
  } while (now_s() < end);
}

}  // namespace rigbench
