#include "support/child.h"

#include "support/paths.h"

#include <llvm/ADT/StringExtras.h>

#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstring>
#include <system_error>
#include <thread>

using namespace std::chrono_literals;

namespace live {
namespace {

/// A socket pair and not a pipe, so that writing to a child that crashed raises no SIGPIPE.
struct Channel {
  Channel() {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
      throw std::system_error(errno, std::generic_category(), "socketpair");
    ours = Descriptor(ends[0]);
    theirs = Descriptor(ends[1]);
  }

  Descriptor ours;
  Descriptor theirs;
};

Arguments assignments(Environment environment) {
  for (char **entry = environ; *entry; ++entry) {
    auto [name, value] = llvm::StringRef(*entry).split('=');
    environment.emplace(name, value);
  }
  Arguments result;
  for (const auto &[name, value] : environment)
    result.push_back(llvm::join_items('=', name, value));
  return result;
}

std::vector<char *> pointersTo(Arguments &strings) {
  std::vector<char *> pointers;
  for (std::string &string : strings)
    pointers.push_back(string.data());
  pointers.push_back(nullptr);
  return pointers;
}

void drain(Descriptor &stream, std::string &text) {
  std::array<char, 1 << 16> buffer{};
  while (stream.isOpen()) {
    ssize_t count = recv(stream.get(), buffer.data(), buffer.size(), MSG_DONTWAIT);
    if (count > 0)
      text.append(buffer.data(), count);
    else if (count < 0 && errno == EAGAIN)
      return;
    else
      stream = {};
  }
}

} // namespace

Child::Child(const Arguments &arguments, const std::filesystem::path &folder,
             const Environment &environment) {
  std::string tool = findTool(arguments.at(0));
  Arguments words = arguments;
  Arguments variables = assignments(environment);
  Channel in;
  Channel out;
  Channel err;

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, in.theirs.get(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, out.theirs.get(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, err.theirs.get(), STDERR_FILENO);
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  int failure = posix_spawn(&id, tool.c_str(), &actions, nullptr, pointersTo(words).data(),
                            pointersTo(variables).data());
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0)
    throw std::system_error(failure, std::generic_category(), "starting " + tool);

  inputStream = std::move(in.ours);
  outputStream = std::move(out.ours);
  errorStream = std::move(err.ours);
}

void Child::send(const std::string &text) {
  ::send(inputStream.get(), text.data(), text.size(), MSG_NOSIGNAL);
}

Child::Progress Child::read(Deadline deadline) {
  if (!outputStream.isOpen() && !errorStream.isOpen())
    return Progress::Closed;
  auto left =
      std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
  std::array<pollfd, 2> streams{{{outputStream.get(), POLLIN, 0}, {errorStream.get(), POLLIN, 0}}};
  if (left <= 0ms || poll(streams.data(), streams.size(), static_cast<int>(left.count())) == 0)
    return Progress::TimedOut;
  // In this order, `output` holds everything that was printed before the end of `error`.
  drain(errorStream, error);
  drain(outputStream, output);
  return Progress::Read;
}

bool Child::finish(Deadline deadline) {
  inputStream = {};
  Progress progress = Progress::Read;
  while (progress == Progress::Read)
    progress = read(deadline);
  while (!reap(WNOHANG) && std::chrono::steady_clock::now() < deadline)
    std::this_thread::sleep_for(2ms);
  kill();
  return status == 0;
}

void Child::kill() {
  if (reap(WNOHANG))
    return;
  ::kill(id, SIGKILL);
  reap(0);
}

bool Child::reap(int options) {
  int result = 0;
  if (!status && waitpid(id, &result, options) == id)
    status = result;
  return status.has_value();
}

std::string Child::fate() const {
  if (!status)
    return "is still running";
  if (WIFSIGNALED(*status))
    return std::string("ended on a signal: ") + strsignal(WTERMSIG(*status));
  return "exited with status " + std::to_string(WEXITSTATUS(*status));
}

std::string runTool(const Arguments &arguments, const std::filesystem::path &folder) {
  Child child(arguments, folder);
  if (!child.finish(after(10min)))
    throw std::runtime_error(llvm::join(arguments, " ") + "\n" + child.fate() + "\n" +
                             child.output + child.error);
  return child.output;
}

} // namespace live
