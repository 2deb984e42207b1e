// A command's options. CLI11 does the parsing, behind this header because it is slow to compile.
#pragma once

#include "host/subject.h"

namespace CLI {
class App;
}

namespace closure {

class Options {
public:
  explicit Options(const std::string &command);
  Options(const Options &) = delete;
  Options &operator=(const Options &) = delete;
  ~Options();

  /// `names` is as in `-j,--json`.
  void flag(const char *names, bool &target, const char *help);
  void value(const char *names, const char *placeholder, std::optional<std::string> &target,
             const char *help);
  void number(const char *names, std::optional<uint32_t> &target, const char *help);

  /// Adds every form of WHAT.
  void subjects(std::vector<Subject> &target);

  /// Throws an Error that says what is wrong.
  void parse(std::vector<std::string> arguments);

  /// One line for each option.
  std::string describe() const;

private:
  std::string command;
  std::unique_ptr<CLI::App> app;
};

} // namespace closure
