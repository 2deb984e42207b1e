// A child process whose standard streams belong to the test.
#pragma once

#include "support/descriptor.h"

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace live {

using Arguments = std::vector<std::string>;
/// Variables that replace or add to those of the test process.
using Environment = std::map<std::string, std::string>;
using Deadline = std::chrono::steady_clock::time_point;

inline Deadline after(std::chrono::seconds time) { return std::chrono::steady_clock::now() + time; }

class Child {
public:
  enum class Progress : unsigned char { Read, Closed, TimedOut };

  Child(const Arguments &arguments, const std::filesystem::path &folder,
        const Environment &environment = {});
  Child(const Child &) = delete;
  Child &operator=(const Child &) = delete;
  ~Child() { kill(); }

  /// Writes to its standard input. If it has gone, the next read() says so.
  void send(const std::string &text);
  /// Waits for it to print, then appends all that it has printed to `output` and `error`.
  Progress read(Deadline deadline);
  /// Ends its input and waits for it to exit. Returns whether it did so in time, with status 0.
  bool finish(Deadline deadline);
  void kill();
  /// How it ended, in words.
  std::string fate() const;

  std::string output;
  std::string error;

private:
  bool reap(int options);

  pid_t id = 0;
  std::optional<int> status;
  Descriptor inputStream;
  Descriptor outputStream;
  Descriptor errorStream;
};

/// Runs a tool to its end and returns what it printed. Throws if it fails.
std::string runTool(const Arguments &arguments, const std::filesystem::path &folder);

} // namespace live
