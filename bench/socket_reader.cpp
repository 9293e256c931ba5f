// The least that a client can do: ask paced_server for streams, and read the sockets to the end without parsing.
// Usage: socket_reader PORT STREAMS TOKENS

#include <arpa/inet.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <span>
#include <string>

namespace {

int fail(const char* call) {
  std::perror(call);
  return 1;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) {
    std::fputs("Usage: socket_reader PORT STREAMS TOKENS\n", stderr);
    return 2;
  }
  const sockaddr_in address{.sin_family = AF_INET,
                            .sin_port = htons(static_cast<std::uint16_t>(std::stoi(argv[1]))),
                            .sin_addr = {htonl(INADDR_LOOPBACK)}};
  const int streams = std::stoi(argv[2]);
  const std::string body = R"({"stream":true,"max_tokens":)" + std::to_string(std::stoi(argv[3])) + "}";
  const std::string request =
      "POST /v1/chat/completions HTTP/1.1\r\nContent-Length: " + std::to_string(body.size()) + "\r\n\r\n" + body;

  const int epoll = epoll_create1(0);
  for (int i = 0; i < streams; ++i) {
    const int fd = socket(AF_INET, SOCK_STREAM, 0);
    if (connect(fd, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) return fail("connect");
    if (write(fd, request.data(), request.size()) != std::ssize(request)) return fail("write");
    epoll_event event{.events = EPOLLIN, .data = {.fd = fd}};
    if (epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &event) != 0) return fail("epoll_ctl");
  }

  std::array<epoll_event, 256> events{};
  std::array<char, 65536> bytes{};
  for (int open = streams; open > 0;) {
    const int ready = epoll_wait(epoll, events.data(), events.size(), -1);
    if (ready < 0) return fail("epoll_wait");
    for (const epoll_event& event : std::span(events).first(static_cast<std::size_t>(ready))) {
      const ssize_t size = recv(event.data.fd, bytes.data(), bytes.size(), 0);
      if (size <= 0) return fail("recv");
      if (!std::string_view(bytes.data(), static_cast<std::size_t>(size)).ends_with("\r\n0\r\n\r\n")) continue;
      close(event.data.fd);
      --open;
    }
  }
}
