// A real LLDB with the plugin loaded, driven through its prompt so that it needs no Python.
#pragma once

#include "support/child.h"

#include <filesystem>
#include <string>

namespace live {

struct Reply {
  bool succeeded = false;
  std::string output;
  std::string error;
};

/// Each method throws, and so fails the test, if LLDB crashes or does not answer in time.
class Lldb {
public:
  explicit Lldb(const Environment &environment = {});
  Lldb(const Lldb &) = delete;
  Lldb &operator=(const Lldb &) = delete;
  ~Lldb();

  /// Runs one command. If it resumes the debuggee, this returns at the next stop.
  Reply run(const std::string &command);
  /// The output of a command. Throws if the command fails.
  std::string output(const std::string &command);
  /// The error text of a command. Throws if the command succeeds.
  std::string error(const std::string &command);
  /// Runs a command that resumes the debuggee, and returns while it is still running.
  void start(const std::string &command);

  bool isAlive() const { return alive; }
  /// A folder for this LLDB's own files, which goes when it does.
  const std::filesystem::path &folder() const { return scratch.path; }

private:
  struct Scratch {
    Scratch();
    Scratch(const Scratch &) = delete;
    Scratch &operator=(const Scratch &) = delete;
    ~Scratch();

    std::filesystem::path path;
  };

  Reply exchange(const std::string &line, const std::string &purpose);

  Scratch scratch;
  Child child;
  bool alive = true;
};

/// One argument of an LLDB command.
std::string quote(const std::string &argument);

} // namespace live
