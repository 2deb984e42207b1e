// What a test can ask of a stopped program.
#pragma once

#include "support/session.h"
#include "support/value.h"

#include <memory>
#include <string>
#include <vector>

namespace live {

/// Valid until its program is run to another marker.
class Stop {
public:
  explicit Stop(std::shared_ptr<Session> session) : session(std::move(session)) {}

  /// `closure show`, for one value. `what` may include options.
  Value show(const std::string &what) const;
  std::vector<Value> showAll(const std::string &what = "") const;
  /// The whole answer of `closure memory`.
  Json memory(const std::string &what) const;
  /// The `type` field of the answer of `closure type`.
  Json type(const std::string &what) const;
  /// The answer of any `closure` subcommand with `--json`, checked against the schema's envelope.
  Json json(const std::string &subcommand, const std::string &arguments) const;

  /// For commands that leave the process as it is. See Lldb for what each returns.
  Reply run(const std::string &command) const { return session->lldb.run(command); }
  std::string output(const std::string &command) const { return session->lldb.output(command); }
  std::string error(const std::string &command) const { return session->lldb.error(command); }
  /// For commands that step, select a frame or write memory. Later tests get a new process.
  std::string move(const std::string &command) const { return session->move(command); }
  /// Steps to the next indirect call instruction, over direct calls or into them.
  void stepToIndirectCall(bool intoCalls = false) const;
  uint64_t readRegister(const std::string &name) const;

  SourceLine line(const std::string &marker) const { return session->marker(marker).place; }
  /// The text after the last "label = " that the debuggee printed at the start of a line.
  std::string printed(const std::string &label) const;
  int64_t printedNumber(const std::string &label) const;
  uint64_t printedAddress(const std::string &label) const;

private:
  std::shared_ptr<Session> session;
};

/// An address as a command's argument.
std::string hex(uint64_t address);

} // namespace live
