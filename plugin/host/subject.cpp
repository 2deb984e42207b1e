#include "host/subject.h"

namespace closure {
namespace {

Slot named(Slot slot, std::string name) {
  slot.name = std::move(name);
  return slot;
}

} // namespace

Finder::Finder(Debuggee &debuggee, const lldb::SBFrame &frame, const Limits &limits)
    : reader(debuggee.memory, limits), debuggee(debuggee), frame(frame) {}

const Scope &Finder::scope() {
  if (!frame.frame.IsValid())
    fail("no frame is selected. Choose a thread with `thread select`");
  if (!knownScope)
    knownScope.emplace(debuggee.program, frame);
  return *knownScope;
}

Frame &Finder::innermostFrame(const char *option) {
  if (!scope().frame->isInnermost())
    fail("{0} reads registers that only the innermost frame has. Use `frame select 0`", option);
  return frame;
}

Address Finder::addressOf(llvm::StringRef text) {
  Address address = 0;
  text = text.trim();
  if (text.starts_with("$")) {
    if (!frame.readRegister(text.drop_front().lower(), bytesOf(address)))
      fail("{0} is not a 64-bit register that this frame knows. See them with `register read`",
           text);
  } else if (text.getAsInteger(text.starts_with_insensitive("0x") ? 0 : 10, address)) {
    fail(
        "'{0}' is not an address. Give a number such as 0x55555556b2a0, or a register such as $rdx",
        text);
  }
  if (address % wordSize != 0)
    fail("{0} is misaligned: closures and objects start at multiples of 8. Check the address",
         hex(address));
  if (!debuggee.memory.isReadable(address))
    fail("{0} is not mapped in this process. See what is with `memory region {0}`", hex(address));
  return address;
}

Slot Finder::returned() {
  Frame &caller = innermostFrame("--return");
  if (auto slot =
          debuggee.languages.ask([&](Language &language) { return language.returned(caller); }))
    return named(*slot, "returned");
  fail("the result registers hold no closure. Use --return straight after `finish` from a function "
       "that returns one");
}

Slot Finder::called() {
  Frame &caller = innermostFrame("--call");
  Address pc = caller.pc();
  Image *image = debuggee.program.imageAt(pc);
  std::optional<Address> target =
      abi::indirectTarget(debuggee.program.constantsAt(pc), caller, debuggee.memory);
  if (!target && (!image || image->module()
                                    .symbols()
                                    .containing(image->toFile(pc))
                                    .value_or(Symbol{.address = image->toFile(pc)})
                                    .address != image->toFile(pc)))
    fail("this instruction is neither an indirect call nor the first of a function. Use `stepi` "
         "until "
         "the call, or --current inside the closure's body");
  if (auto slot = debuggee.languages.ask(
          [&](Language &language) { return language.called(caller, target.value_or(pc)); }))
    return named(*slot, "called");
  fail("the call to {0} is not the call of a closure. Use `stepi` until the next indirect call",
       hex(target.value_or(pc)));
}

Slot Finder::current() {
  SourceLanguage *language = debuggee.languages.readerOf(scope().function);
  if (!language)
    fail(
        "this frame's code has no debug information that describes closures. Select another frame, "
        "or build with -g");
  if (std::optional<Slot> slot = language->current(scope()))
    return named(*slot, "current");
  llvm::StringRef name = frame.frame.GetDisplayFunctionName();
  fail("this frame{0} is not running the body of a closure. Find one with `bt`, and select it",
       name.empty() ? "" : format(", in {0},", name));
}

Slot Finder::storedAt(Address address) {
  if (auto listed = debuggee.listed.find(address); listed != debuggee.listed.end())
    return {hex(address), listed->second, Place::at(address)};
  if (auto slot =
          debuggee.languages.ask([&](Language &language) { return language.closureAt(address); }))
    return named(*slot, hex(address));
  fail("no closure is stored at {0}, or it is nil. If that is a context or another object, use "
       "--object",
       hex(address));
}

Slot Finder::objectAt(Address address) {
  if (auto slot =
          debuggee.languages.ask([&](Language &language) { return language.objectAt(address); }))
    return named(*slot, hex(address));
  fail("no live object starts at {0}. If a closure value is stored there, use --address",
       hex(address));
}

Slot Finder::find(const Subject &subject) {
  switch (subject.form) {
  case Subject::Form::Return: return returned();
  case Subject::Form::Call: return called();
  case Subject::Form::Current: return current();
  case Subject::Form::Address: return storedAt(addressOf(subject.text));
  case Subject::Form::Object: return objectAt(addressOf(subject.text));
  case Subject::Form::Path: break;
  }
  if (!subject.text.empty() && llvm::isDigit(subject.text[0]))
    fail("'{0}' is not a variable. For an address, use --address {0} where a closure is stored, or "
         "--object {0} for an object",
         subject.text);
  return debuggee.languages.find(frame.frame.IsValid() ? &scope() : nullptr, subject.text, reader);
}

Value Finder::goal(const Subject &subject) {
  if (subject.form != Subject::Form::Object) {
    Node node = reader.open(find(subject));
    if (node.pointee)
      node.value.address = node.pointee().place.address();
    return node.value;
  }
  Address address = addressOf(subject.text);
  std::optional<Slot> slot = attempt([&] { return objectAt(address); });
  return slot ? reader.open(*slot).value : Value{.name = hex(address), .address = address};
}

std::vector<Slot> Finder::closuresInFrame() {
  if (!scope().function)
    fail("this frame's code has no debug information, so its variables are not known. Select "
         "another "
         "frame, build with -g, or use --address");
  std::vector<Slot> slots = debuggee.languages.variables(scope());
  std::erase_if(slots, [&](const Slot &slot) { return !reader.open(slot).value.isCallable; });
  return slots;
}

} // namespace closure
