#include "control/line_calls.h"

#include "control/instructions.h"
#include "cxx/dies.h"
#include "host/lldb_frame.h"
#include "swift/code.h"
#include "swift/language.h"

#include <lldb/API/SBAddress.h>
#include <lldb/API/SBLineEntry.h>
#include <llvm/Demangle/Demangle.h>

namespace closure::control {
namespace {

using namespace llvm::dwarf;

/// What a function is to a call that passes through it.
enum class Role : uint8_t { Ordinary, Wrapper, Closure };

/// `scope` is the namespace or class that the C++ function `name` is in.
Role roleOf(llvm::StringRef scope, llvm::StringRef name) {
  bool isLibrary = llvm::any_of(std::array{"std", "boost", "absl", "llvm"},
                                [&](const char *each) { return scope.split("::").first == each; });
  if (name.starts_with("operator()"))
    return isLibrary ? Role::Wrapper : Role::Closure;
  bool passesOn = name.contains_insensitive("invoke") || name.contains_insensitive("call") ||
                  name.contains("apply");
  return isLibrary && passesOn ? Role::Wrapper : Role::Ordinary;
}

/// A Swift name ends with what it is: `fU_`, `fU0_` and so on for a closure, `TR` for a thunk.
Role roleOfSwift(llvm::StringRef symbol) {
  if (symbol.ends_with("TA") || symbol.ends_with("TR") || symbol.ends_with("Tr"))
    return Role::Wrapper;
  for (size_t at = symbol.find("fU"); at != llvm::StringRef::npos; at = symbol.find("fU", at + 1))
    if (llvm::StringRef rest = symbol.drop_front(at + 2).ltrim("0123456789");
        rest == "_" || rest.starts_with("_T") || rest.contains("_Tg"))
      return Role::Closure;
  return Role::Ordinary;
}

Role roleOf(llvm::StringRef symbol) {
  symbol = symbol.split('.').first;
  if (symbol.starts_with("$s"))
    return roleOfSwift(symbol);
  if (symbol.contains("_block_invoke"))
    return Role::Closure;
  llvm::ItaniumPartialDemangler demangler;
  std::string terminated = symbol.str();
  if (demangler.partialDemangle(terminated.c_str()) || !demangler.isFunction())
    return Role::Ordinary;
  using Text = std::unique_ptr<char, decltype(&free)>;
  Text scope(demangler.getFunctionDeclContextName(nullptr, nullptr), free);
  Text name(demangler.getFunctionBaseName(nullptr, nullptr), free);
  return roleOf(scope.get(), name.get());
}

Role roleOf(Die function) {
  if (llvm::StringRef symbol = linkageNameOf(function); !symbol.empty())
    return roleOf(symbol);
  if (nameOf(function).contains("_block_invoke"))
    return Role::Closure;
  Die owner = cxx::parentOf(function);
  return roleOf(!owner || cxx::isLambda(owner) ? "" : cxx::fullNameOf(owner), nameOf(function));
}

Role roleAt(Program &program, Address address) {
  Image *image = program.imageAt(address);
  std::vector<Symbol> symbols =
      image && image->isUsable() ? image->symbolsAt(address) : std::vector<Symbol>();
  Role role = Role::Ordinary;
  for (const Symbol &symbol : symbols)
    role = std::max(role, roleOf(symbol.name));
  return role;
}

class Scan {
public:
  Scan(Debuggee &debuggee, Image &image)
      : program(debuggee.program), target(debuggee.process.GetTarget()), image(image) {}

  /// Goes through the code of `function`, or with a `line`, only through that of one line.
  CallSites run(Die function, lldb::SBLineEntry line = {}) {
    findInlined(function, line.GetLine());
    for (AddressRange range : inProcess(image, rangesOf(function)))
      scan(range, line);
    return std::move(sites);
  }

  CallSites run(AddressRange code) {
    addCalls(code);
    return std::move(sites);
  }

private:
  /// The code of a call that was inlined has the callee's lines, but belongs to the caller's.
  void findInlined(Die root, uint32_t line) {
    std::vector<std::pair<Die, bool>> pending{{root, false}};
    while (!pending.empty()) {
      auto [parent, isInWrapper] = pending.back();
      pending.pop_back();
      for (Die child : parent.children()) {
        if (child.getTag() == DW_TAG_lexical_block)
          pending.emplace_back(child, isInWrapper);
        if (child.getTag() != DW_TAG_inlined_subroutine || !entryOf(child))
          continue;
        bool isHere =
            isInWrapper || line == 0 || toUnsigned(child.find(DW_AT_call_line), 0) == line;
        Role role = isHere ? roleOf(child) : Role::Ordinary;
        llvm::append_range(role == Role::Wrapper ? wrappers : foreign, rangesOf(child));
        if (role == Role::Wrapper)
          pending.emplace_back(child, true);
        else if (role == Role::Closure)
          sites.inlinedBodies.push_back(firstStop(target, program, image, child));
      }
    }
  }

  void scan(AddressRange code, lldb::SBLineEntry &line) {
    bool isInLine = false;
    for (Address at = code.begin; at < code.end;) {
      lldb::SBLineEntry row = target.ResolveLoadAddress(at).GetLineEntry();
      Address end = std::min(row.GetEndAddress().GetLoadAddress(target), code.end);
      if (end <= at)
        return;
      // Code without a line goes with what precedes it, as it does for `next`.
      if (row.GetLine() != 0)
        isInLine = row.GetLine() == line.GetLine() && row.GetFileSpec() == line.GetFileSpec();
      FileAddress place = image.toFile(at);
      if (isInLine || ((covers(wrappers, place) || !line.IsValid()) && !covers(foreign, place)))
        addCalls({at, end});
      at = end;
    }
  }

  void addCalls(AddressRange range) {
    for (auto [at, kind] : instructionsIn(target, program, range)) {
      bool isJump = kind == Instruction::Kind::Jump;
      if (!isJump && kind != Instruction::Kind::Call)
        continue;
      std::optional<Address> callee = directTarget(program, at);
      if (!callee || roleAt(program, *callee) != Role::Ordinary)
        sites.calls.push_back({at, isJump});
    }
  }

  Program &program;
  lldb::SBTarget target;
  Image &image;
  /// The code of the wrappers that are inlined in the line, and of every other inlined function.
  llvm::DWARFAddressRangesVector wrappers;
  llvm::DWARFAddressRangesVector foreign;
  CallSites sites;
};

/// Methods are called indirectly too, through tables. As a value, a method has a closure around it.
bool isClosureValue(const swift::Code &code, const Closure &closure) {
  if (code.isForwarder || code.isLocal() || closure.thunks > 0)
    return true;
  return code.entity && code.entity->is("Function") && (*code.entity)[0].is("Module");
}

/// Whether the call may be that of a closure, and not just of some function.
std::optional<Node> closureCalled(Debuggee &debuggee, LldbFrame &frame, Address callee,
                                  bool isWrapper) {
  Reader reader(debuggee.memory, {});
  auto open = [&](auto question) -> std::optional<Node> {
    std::optional<Slot> slot =
        attempt([&] { return debuggee.languages.ask(question); }).value_or(std::nullopt);
    Node node = slot ? reader.open(*slot) : Node();
    return node.value.closure ? std::optional(node) : std::nullopt;
  };
  std::optional<Node> node =
      open([&](Language &language) { return language.called(frame, callee); });
  if (!node || !node->value.closure)
    return std::nullopt;
  const Closure &closure = *node->value.closure;
  const swift::Code *code = swift::innermostCode(debuggee.languages, *node);
  // To the decoder, a library's own operator() is the body of a functor.
  if (isWrapper && !code && closure.function.address == callee)
    return std::nullopt;
  return !code || isClosureValue(*code, closure) ? node : std::nullopt;
}

} // namespace

CallSites callsInLine(Debuggee &debuggee, const lldb::SBFrame &frame) {
  LldbFrame registers(frame);
  Scope scope(debuggee.program, registers);
  if (!scope.function || !frame.GetLineEntry().IsValid())
    fail("this frame has no line information, so there is no line to step through. Select another "
         "frame, build with -g, or use `stepi` and `closure break --call`");
  return Scan(debuggee, *scope.image).run(scope.function, frame.GetLineEntry());
}

CallSites callsInFunction(Debuggee &debuggee, Address start) {
  Image &image = *debuggee.program.imageAt(start);
  if (Die function = image.functionAt(start))
    return Scan(debuggee, image).run(function);
  return Scan(debuggee, image).run({start, start + image.symbolsAt(start).at(0).size});
}

Callee calleeOf(Debuggee &debuggee, const lldb::SBFrame &caller) {
  Program &program = debuggee.program;
  LldbFrame frame(caller);
  Address pc = frame.pc();
  std::optional<Address> callee = directTarget(program, pc);
  if (!callee)
    callee = abi::indirectTarget(program.constantsAt(pc), frame, debuggee.memory);
  if (!callee || !program.isCode(*callee))
    return {};
  bool isWrapper = roleAt(program, *callee) == Role::Wrapper;
  if (std::optional<Node> node = closureCalled(debuggee, frame, *callee, isWrapper)) {
    const Function &function = node->value.closure->function;
    // A pointer to a virtual member has no body until it is applied to an object.
    if (function.address || node->value.closure->language == "swift" || !isWrapper)
      return {.body = findBody(debuggee, *node)};
  }
  return {.wrapper = isWrapper ? callee : std::nullopt};
}

} // namespace closure::control
