#include "control/body.h"

#include "control/instructions.h"
#include "cxx/dies.h"
#include "debuginfo/line_table.h"
#include "swift/code.h"
#include "swift/language.h"

#include <lldb/API/SBAddress.h>
#include <lldb/API/SBBreakpointLocation.h>
#include <lldb/API/SBLineEntry.h>
#include <lldb/API/SBSymbol.h>
#include <llvm/Support/Path.h>

namespace closure::control {
namespace {

using namespace llvm::dwarf;

bool isCode(Die die) {
  return (die.getTag() == DW_TAG_subprogram || die.getTag() == DW_TAG_inlined_subroutine) &&
         entryOf(die);
}

bool isSameFunction(Die first, Die second) {
  llvm::StringRef name = linkageNameOf(first);
  return originOf(first) == originOf(second) || (!name.empty() && name == linkageNameOf(second));
}

/// GCC gives a line to a lambda's type, but none to its operator().
Function declarationOf(Die function) {
  if (Die owner = cxx::parentOf(function); cxx::isCallOperator(function) && cxx::isLambda(owner))
    return cxx::lambdaOf(owner);
  Function declared;
  setDeclaration(declared, function);
  return declared;
}

/// The outermost function in `root`, itself included, that is written where `function` is.
Die writtenAt(Die root, const Function &function) {
  std::vector<Die> pending{root};
  for (size_t next = 0; root && next < pending.size(); ++next) {
    Die die = pending[next];
    Function found = declarationOf(die);
    if (isCode(die) && found.line == function.line && found.file == function.file)
      return die;
    for (Die child : die.children())
      if (child.getTag() == DW_TAG_inlined_subroutine || child.getTag() == DW_TAG_lexical_block)
        pending.push_back(child);
  }
  return {};
}

FileAddress pastPrologue(Die function) {
  if (function.getTag() != DW_TAG_inlined_subroutine)
    return prologueEnd(function).value_or(entryOf(function).value_or(FileAddress{}));
  // GCC's entry may lie in an empty range, where LLDB would show the caller.
  FileAddress entry{toAddress(function.find(DW_AT_entry_pc), 0)};
  llvm::DWARFAddressRangesVector ranges = rangesOf(function);
  if (!covers(ranges, entry))
    for (const llvm::DWARFAddressRange &range : llvm::reverse(ranges))
      if (range.LowPC < range.HighPC)
        entry = FileAddress{range.LowPC};
  return entry;
}

class Search {
public:
  Search(Debuggee &debuggee, Body &body)
      : program(debuggee.program), target(debuggee.process.GetTarget()), body(body) {}

  /// `origin` is the body's entry in the debug information, if its language has found that.
  void run(Die origin) {
    const Function &function = body.closure.function;
    std::vector<Address> starts{function.address.value_or(0), body.entry};
    for (Address start : starts) {
      Image *image = program.imageAt(start);
      Die root = image && image->isUsable() ? image->functionAt(start) : Die();
      if (!origin && function.line != 0)
        origin = writtenAt(root, function);
      if (!origin || !root)
        continue;
      llvm::DWARFUnit &unit = *root.getDwarfUnit();
      if (std::exchange(searched, &unit) != &unit)
        for (const llvm::DWARFDebugInfoEntry &raw : unit.dies())
          if (Die die(&unit, &raw); isCode(die) && isSameFunction(die, origin))
            add(*image, die);
    }
    for (Address start : starts)
      if (auto own = std::ranges::find(body.copies, start, &Copy::functionStart);
          own != body.copies.end())
        std::iter_swap(body.copies.begin(), own);
    if (body.copies.empty())
      addUndescribed(function.address.value_or(body.entry));
  }

private:
  Copy copyOf(Image &image, Die die) {
    FileAddress entry = *entryOf(die);
    Copy copy{.isInlined = die.getTag() == DW_TAG_inlined_subroutine};
    copy.functionStart =
        image.toProcess(entryOf(copy.isInlined ? image.module().debugInfo().functionAt(entry) : die)
                            .value_or(entry));
    copy.code = inProcess(image, rangesOf(die));
    copy.stop = firstStop(target, program, image, die);
    return copy;
  }

  /// The part of an async function that follows its first hop, if no statement comes before that.
  Die afterFirstHop(Image &image, Die die, const Copy &copy) {
    if (languageOf(die) != DW_LANG_Swift ||
        target.ResolveLoadAddress(copy.stop).GetLineEntry().GetLine() > lineOf(die))
      return {};
    std::optional<Symbol> part = image.module().symbols().named(linkageNameOf(die).str() + "TY0_");
    return part ? image.module().debugInfo().functionAt(part->address) : Die();
  }

  std::vector<Address> jumpsOutOf(Image &image, Address start) {
    std::vector<Address> jumps;
    llvm::DWARFAddressRangesVector ranges = rangesOf(image.functionAt(start));
    for (AddressRange range : inProcess(image, ranges))
      for (auto [address, kind] : instructionsIn(target, program, range))
        if (kind == Instruction::Kind::Jump &&
            !covers(ranges, image.toFile(directTarget(program, address).value_or(0))))
          jumps.push_back(address);
    return jumps;
  }

  void add(Image &image, Die die) {
    Copy copy = copyOf(image, die);
    std::vector<Address> hops;
    if (Die part = afterFirstHop(image, die, copy); entryOf(part)) {
      hops = jumpsOutOf(image, copy.functionStart);
      copy = copyOf(image, part);
    }
    auto known = std::ranges::find(body.copies, copy.stop, &Copy::stop);
    if (known == body.copies.end())
      known = body.copies.insert(known, std::move(copy));
    llvm::append_range(known->hops, hops);
  }

  void addUndescribed(Address start) {
    if (!program.isCode(start))
      fail("the code of this closure is not known. See why with `closure show`");
    lldb::SBSymbol symbol = target.ResolveLoadAddress(start).GetSymbol();
    bool isWhole = symbol.GetStartAddress().GetLoadAddress(target) == start;
    body.copies.push_back({start, start + (isWhole ? symbol.GetPrologueByteSize() : 0)});
    if (!body.closure.function.address)
      body.closure.notes.emplace_back(
          "its body has no address of its own, so this is the function that its calls enter");
  }

  Program &program;
  lldb::SBTarget target;
  Body &body;
  llvm::DWARFUnit *searched = nullptr;
};

/// A line is better than an address: it reaches every copy, and survives a rebuild. But it may have
/// other code too, or LLDB may choose another instruction of it.
lldb::SBBreakpoint breakAtLine(lldb::SBTarget &target, const Body &body) {
  lldb::SBAddress first = target.ResolveLoadAddress(body.copies[0].stop);
  lldb::SBFileSpecList modules;
  modules.Append(first.GetModule().GetFileSpec());
  lldb::SBLineEntry row = first.GetLineEntry();
  if (row.GetLine() == 0)
    return {};
  lldb::SBBreakpoint breakpoint =
      target.BreakpointCreateByLocation(row.GetFileSpec(), row.GetLine(), 0, modules);
  std::vector<lldb::SBBreakpointLocation> chosen(body.copies.size());
  for (uint32_t index = 0; index < breakpoint.GetNumLocations(); ++index) {
    lldb::SBBreakpointLocation location = breakpoint.GetLocationAtIndex(index);
    Address address = location.GetLoadAddress();
    location.SetEnabled(false);
    for (auto [copy, best] : llvm::zip(body.copies, chosen))
      if (llvm::any_of(copy.code, [&](auto &part) { return part.contains(address); }) &&
          (address == copy.stop || !best.IsValid()))
        best = location;
  }
  for (lldb::SBBreakpointLocation &location : chosen)
    location.SetEnabled(true);
  if (chosen[0].GetLoadAddress() == body.copies[0].stop)
    return breakpoint;
  target.BreakpointDelete(breakpoint.GetID());
  return {};
}

} // namespace

// After the prologue comes code that fetches the captures. It has no line, or that of a captured
// variable, or the closure's opening line. It is passed only as far as every call must go.
Address firstStop(lldb::SBTarget &target, Program &program, Image &image, Die function) {
  using Kind = Instruction::Kind;
  Function declared = declarationOf(function);
  llvm::DWARFAddressRangesVector ranges = rangesOf(function);
  Address start = image.toProcess(pastPrologue(function));
  std::optional<Address> onOpeningLine;
  for (Address at = start; covers(ranges, image.toFile(at));) {
    lldb::SBLineEntry row = target.ResolveLoadAddress(at).GetLineEntry();
    uint32_t line = row.GetLine();
    bool isOwnFile = llvm::sys::path::filename(declared.file) == row.GetFileSpec().GetFilename();
    if (line != 0 && (!isOwnFile || line > declared.line))
      return at;
    bool isOpening = line != 0 && line == declared.line;
    if (isOpening && !onOpeningLine)
      onOpeningLine = at;
    Address end = row.GetEndAddress().GetLoadAddress(target);
    auto mustStopBefore = [&](const Instruction &each) {
      return each.mayLeave() || (onOpeningLine && each.kind != Kind::Local);
    };
    if (!row.IsValid() || end <= at ||
        llvm::any_of(instructionsIn(target, program, {at, end}), mustStopBefore))
      break;
    at = end;
  }
  return onOpeningLine.value_or(start);
}

std::string Body::describe() const {
  const Function &function = closure.function;
  std::string name = function.name.empty() ? "the closure at " + hex(entry) : function.name;
  return function.line == 0 ? name : name + " at " + function.location();
}

Body findBody(Debuggee &debuggee, const Node &node) {
  const Value &value = node.value;
  if (!value.closure && !value.unavailable.empty())
    fail("cannot read '{0}': {1}", value.name, value.unavailable);
  if (!value.closure && value.isCallable)
    fail("'{0}' is {1}, so it has no body. Try again when it holds a closure", value.name,
         value.head);
  if (!value.closure)
    fail("'{0}' is not a closure: its type is {1}. See what it holds with `closure show {0}`",
         value.name, value.type);
  Body body{*value.closure, value.closure->entry.value_or(0)};
  Die origin;
  if (const swift::Code *code = swift::innermostCode(debuggee.languages, node)) {
    body.entry = code->entry;
    if (code->function.name == body.closure.function.name)
      origin = code->body;
  }
  body.closure.notes.clear();
  if (!body.closure.candidates.empty())
    body.closure.notes.push_back(format("it is one of {0} functions, and nothing tells which",
                                        body.closure.candidates.size()));
  Search(debuggee, body).run(origin);
  return body;
}

lldb::SBBreakpoint breakIn(lldb::SBTarget &target, const Body &body) {
  lldb::SBBreakpoint breakpoint = breakAtLine(target, body);
  if (lldb::SBAddress stop = target.ResolveLoadAddress(body.copies[0].stop); !breakpoint.IsValid())
    breakpoint = target.BreakpointCreateBySBAddress(stop);
  if (!breakpoint.IsValid())
    fail("LLDB could not set a breakpoint at {0}", hex(body.copies[0].stop));
  return breakpoint;
}

} // namespace closure::control
