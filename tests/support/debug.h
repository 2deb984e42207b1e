// The one header that a live test needs:
//
//   auto stop = debug("swift/counter.swift").runTo("after two calls");
//   CHECK(stop.show("read")["total"].value == 25);
#pragma once

#include "support/catch.h"
#include "support/cxx_program.h"
#include "support/stop.h"
#include "support/swift_program.h"

namespace live {

class Debuggee {
public:
  explicit Debuggee(std::shared_ptr<Session> session) : session(std::move(session)) {}

  /// Runs to the first time that a `// stop:` marker is reached.
  Stop runTo(const std::string &marker) const;
  /// Runs to the first call of a function, for a program without line tables.
  Stop runToSymbol(const std::string &symbol) const;
  /// For a test that gets a process by itself: from a core, or from a server.
  Stop asItIs() const { return Stop(session); }
  Lldb &lldb() const { return session->lldb; }

private:
  std::shared_ptr<Session> session;
};

/// Tests of the same program share an LLDB and its process, so the suite is quickest when they
/// visit the markers in the program's order. Any order gives the same results.
Debuggee debug(const Program &program);
/// A Swift fixture, unoptimised and with debug info.
Debuggee debug(const std::string &swiftSource);
/// An LLDB that no other test sees, for a test that changes settings or needs no process.
Debuggee debugAlone(const Program &program, const Environment &environment = {});

} // namespace live
