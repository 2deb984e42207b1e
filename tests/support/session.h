// One program under one LLDB, and how far it has run.
#pragma once

#include "support/lldb.h"
#include "support/markers.h"
#include "support/program.h"

#include <map>
#include <set>
#include <string>

namespace live {

class Session {
public:
  Session(const Program &program, const Environment &environment);

  /// Stops at the first time that a marker is reached: it stays if it is there, continues if the
  /// marker is ahead, and otherwise starts the program again.
  void runTo(const std::string &marker);
  /// Starts the program again and stops on the first call of a function.
  void runToSymbol(const std::string &symbol);
  /// Runs a command that leaves the marker, so that the next runTo() starts afresh.
  std::string move(const std::string &command);

  const Marker &marker(const std::string &name) const;
  /// What the debuggee has written to its standard output since it was last started.
  std::string printed() const;

  Lldb lldb;

private:
  void launch();
  /// The marker whose breakpoint stopped the selected thread.
  std::string markerHit(const std::string &goal);

  std::filesystem::path folder;
  std::map<std::string, Marker> markers;
  /// By breakpoint number.
  std::map<int, std::string> stops;
  std::set<std::string> passed;
  /// Empty unless the process is just as a marker's breakpoint left it.
  std::string position;
};

} // namespace live
