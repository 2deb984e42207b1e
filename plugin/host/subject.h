// The WHAT of a command, and how it is found.
#pragma once

#include "host/lldb_frame.h"
#include "host/session.h"

namespace closure {

struct Subject {
  enum class Form : uint8_t { Path, Return, Call, Current, Address, Object };

  Form form = Form::Path;
  /// The path, or an address or a register.
  std::string text;
};

class Finder {
public:
  /// `frame` may be invalid. Globals and addresses can still be found.
  Finder(Debuggee &debuggee, const lldb::SBFrame &frame, const Limits &limits);

  /// Throws, with the cause and what to try, if there is no such thing.
  Slot find(const Subject &subject);

  /// The first level of the subject. An object need not tell its own type for that: its address
  /// is enough to look for what holds it. A pointer has the address that it points to.
  Value goal(const Subject &subject);

  /// The frame's variables that are closures, or could hold one.
  std::vector<Slot> closuresInFrame();

  Reader reader;

private:
  const Scope &scope();
  Frame &innermostFrame(const char *option);
  Address addressOf(llvm::StringRef text);
  Slot returned();
  Slot called();
  Slot current();
  Slot storedAt(Address address);
  Slot objectAt(Address address);

  Debuggee &debuggee;
  LldbFrame frame;
  std::optional<Scope> knownScope;
};

} // namespace closure
