#include "control/watch.h"

#include "control/lifetime.h"
#include "core/text.h"
#include "core/tree.h"
#include "cxx/cxx_type.h"
#include "swift/swift_type.h"

#include <lldb/API/SBError.h>
#include <lldb/API/SBWatchpoint.h>

namespace closure::control {
namespace {

/// Each covers one aligned word.
constexpr uint64_t debugRegisters = 4;

/// The type of what a box, a cell or a reference leads to.
const Type *referentOf(const Slot &slot) {
  if (const auto *type = dynamic_cast<const swift::SwiftType *>(slot.type))
    return type->id.arguments.size() == 1 ? type->id.arguments[0] : nullptr;
  const auto *type = dynamic_cast<const cxx::CxxType *>(slot.type);
  if (!type || slot.mode == Mode::Box)
    return type;
  return type->kind == cxx::Kind::Reference || type->kind == cxx::Kind::Pointer ? type->target()
                                                                                : nullptr;
}

/// The value where it really is, reached through nothing that may be freed before it.
Slot storageOf(const Slot &slot, const Value &value) {
  if (!value.unavailable.empty() && !value.address)
    fail("cannot watch '{0}': {1}", slot.name, value.unavailable);
  bool isIndirect = value.address != slot.place.address() &&
                    (value.box || slot.mode == Mode::Reference || !value.object);
  if (const Type *referent = isIndirect ? referentOf(slot) : nullptr; referent && value.address)
    return {slot.name, referent, Place::at(*value.address)};
  if (!slot.type || !slot.place.address())
    fail("'{0}' has no place of its own in memory here: it is in a register, is a constant, or is "
         "the closure's context itself. Watch one of its fields, or build without optimisation",
         slot.name);
  return {slot.name, slot.type, slot.place};
}

/// The box, context or object, on the way to the subject, that `address` is in.
std::optional<Object> ownerOf(Finder &finder, Subject subject, Address address) {
  while (true) {
    Value value =
        attempt([&] { return finder.reader.open(finder.find(subject)).value; }).value_or(Value());
    for (const std::optional<Object> &object :
         {value.box, value.object, value.closure ? value.closure->context : std::nullopt})
      if (object && address - object->address < object->size.value_or(0))
        return object;
    size_t last = subject.text.find_last_of(".[-");
    if (subject.form != Subject::Form::Path || last == std::string::npos)
      return std::nullopt;
    subject.text.resize(last);
  }
}

class Watch final : public Errand {
public:
  Watch(Session &session, Slot slot, GuardedMemory memory)
      : Errand(session.target), debuggee(session.sharedDebuggee()), limits(session.limits()),
        slot(std::move(slot)), memory(std::move(memory)), size(this->slot.type->extent().size) {}

  void begin() {
    checkFits();
    look();
    Guard kind = guard(*this, *debuggee, memory, [this](const std::string &how) {
      abandon(format("the storage of {0} {1}", slot.name, how));
    });
    setWatchpoint();
    runCommand(target, format("watchpoint command add -o '{0}' {1}", eventCommand(), id));
    const std::optional<Object> &owner = memory.owner;
    report =
        format("Watchpoint {0}: {1}: {2} = {3}\n  {4} at {5}{6}\n{7}", id, slot.name,
               printable(slot.type->name()), summary, counted(size, "byte"), hex(memory.address),
               owner ? format(", in the {0} at {1}", owner->kind, hex(owner->address)) : "",
               caveatOf(kind));
  }

  std::string report;

private:
  bool isWanted() override { return target.FindWatchpointByID(id).IsValid(); }

  void abandon(const std::string &why) override {
    if (!end())
      return;
    target.FindWatchpointByID(id).SetEnabled(false);
    say(format("Watchpoint {0} is now disabled: {1}.", id, why));
  }

  uint64_t wordsCovered() const {
    return alignUp((memory.address % wordSize) + size, wordSize) / wordSize;
  }

  void checkFits() const {
    if (size == 0)
      fail("'{0}' takes no memory, so it cannot change", slot.name);
    if (wordsCovered() > debugRegisters)
      fail("'{0}' is too large to watch: it has {1} bytes, and the {2} debug registers cover {3} "
           "each. Watch one of its fields or elements: see `closure show {0}`",
           slot.name, size, debugRegisters, wordSize);
  }

  void setWatchpoint() {
    // LLDB would hand back the old watchpoint, or silently replace it.
    for (uint32_t index = 0; index < target.GetNumWatchpoints(); ++index) {
      lldb::SBWatchpoint old = target.GetWatchpointAtIndex(index);
      if (old.GetWatchAddress() != memory.address)
        continue;
      if (old.IsEnabled())
        fail("watchpoint {0} is already on '{1}'. Remove it with `watchpoint delete {0}`",
             old.GetID(), slot.name);
      target.DeleteWatchpoint(old.GetID());
      break;
    }
    lldb::SBError error;
    lldb::SBWatchpoint watchpoint = target.WatchAddress(memory.address, size, false, true, error);
    id = watchpoint.GetID();
    if (watchpoint.IsValid() && error.Success())
      return;
    llvm::StringRef reason = error.GetCString();
    if (reason.contains("size"))
      fail("'{0}' is too large to watch: it has {1} bytes, and this LLDB watches 1, 2, 4 or 8. "
           "Watch one of its fields, or use LLDB 18 or later",
           slot.name, size);
    fail("no debug register is free for '{0}', which needs {1} of the {2}. See what uses them with "
         "`watchpoint list`, and delete or disable one. LLDB says: {3}",
         slot.name, wordsCovered(), debugRegisters, reason);
  }

  /// The types are those of the time that the watchpoint was set, whatever has been loaded since.
  void look() {
    Session session(target);
    debuggee->memory.forget();
    debuggee->summaries.forget();
    Reader reader(debuggee->memory, limits);
    Value value = decode(slot, reader);
    summary = value.unavailable.empty() ? value.summary : "<" + printable(value.unavailable) + ">";
    bytes = debuggee->memory.bytes(memory.address, size);
  }

  Outcome onEvent() override {
    if (!isInItsProcess()) {
      abandon("it belonged to an earlier run of the program");
      return {};
    }
    std::string oldSummary = summary;
    std::string oldBytes = bytes;
    look();
    if (bytes == oldBytes)
      return {};
    return {format("Watchpoint {0}: {1} changed\n  old: {2}\n  new: {3}\n{4}", id, slot.name,
                   oldSummary, summary,
                   wordsCovered() > 1
                       ? "  note: it spans several words, and may be only partly written\n"
                       : "")};
  }

  std::shared_ptr<Debuggee> debuggee;
  Limits limits;
  Slot slot;
  GuardedMemory memory;
  uint64_t size;
  lldb::watch_id_t id = LLDB_INVALID_WATCH_ID;
  std::string summary;
  std::string bytes;
};

} // namespace

std::string watchValue(Session &session, Finder &finder, const Subject &subject, bool mayTrapFree) {
  Slot named = finder.find(subject);
  Slot slot = storageOf(named, finder.reader.open(named).value);
  Address address = slot.place.address().value_or(0);
  GuardedMemory memory{address, ownerOf(finder, subject, address), mayTrapFree};
  return Errand::start<Watch>(session, std::move(slot), std::move(memory))->report;
}

} // namespace closure::control
