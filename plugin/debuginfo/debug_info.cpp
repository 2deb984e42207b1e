#include "debuginfo/debug_info.h"

#include "debuginfo/die.h"
#include "debuginfo/entries.h"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/DebugInfo/DWARF/DWARFCompileUnit.h>

namespace closure {
namespace {

using namespace llvm::dwarf;

/// Damaged DWARF shows as missing answers. LLVM's own handlers would write to LLDB's terminal.
void ignore(llvm::Error error) { llvm::consumeError(std::move(error)); }

bool isInFunction(Die die) {
  Tag parent = die.getParent() ? die.getParent().getTag() : DW_TAG_null;
  return parent == DW_TAG_subprogram || parent == DW_TAG_lexical_block ||
         parent == DW_TAG_inlined_subroutine;
}

bool isClassDefinition(Die die) {
  return (die.getTag() == DW_TAG_class_type || die.getTag() == DW_TAG_structure_type ||
          die.getTag() == DW_TAG_union_type) &&
         hasAttribute(die, DW_AT_byte_size) && !hasAttribute(die, DW_AT_declaration);
}

/// LLVM allocates whatever size a compressed section claims, and aborts if it cannot.
bool hasCredibleSizes(const llvm::object::ObjectFile &file) {
  using Header = llvm::object::ELF64LE::Chdr;
  constexpr uint64_t bestRatio = 64;
  uint64_t room = (uint64_t{64} << 20) + (bestRatio * file.getData().size());
  for (const llvm::object::SectionRef &section : file.sections()) {
    llvm::StringRef bytes = section.isCompressed() ? orEmpty(section.getContents()) : "";
    if (bytes.size() < sizeof(Header))
      continue;
    uint64_t size = llvm::support::endian::read64le(bytes.data() + offsetof(Header, ch_size));
    if (size > room)
      return false;
    room -= size;
  }
  return true;
}

std::unique_ptr<llvm::DWARFContext> contextOf(const llvm::object::ObjectFile &file) {
  if (!hasCredibleSizes(file))
    return llvm::DWARFContext::create({}, wordSize);
  return llvm::DWARFContext::create(file, llvm::DWARFContext::ProcessDebugRelocations::Ignore,
                                    nullptr, "", ignore, ignore);
}

} // namespace

DebugInfo::DebugInfo(const llvm::object::ObjectFile &file)
    : context(contextOf(file)), fixed(*context, file) {}

llvm::DWARFUnit *DebugInfo::unitAt(FileAddress address) {
  if (units.empty())
    for (const auto &unit : context->compile_units())
      units.push_back({unit.get()});
  auto codeOf = [](Unit &each) -> const llvm::DWARFAddressRangesVector & {
    if (!each.code) {
      each.code = orEmpty(each.unit->collectAddressRanges());
      for (const llvm::DWARFAddressRange &range : *each.code)
        each.end =
            std::max(each.end, range.LowPC > 1 && range.LowPC < range.HighPC ? range.HighPC : 0);
    }
    return *each.code;
  };
  // A linker keeps most code in the order of its units, so bisecting nearly always finds the one.
  size_t low = 0;
  for (size_t high = units.size(); low < high;) {
    size_t middle = (low + high) / 2;
    codeOf(units[middle]);
    if (units[middle].end <= static_cast<uint64_t>(address))
      low = middle + 1;
    else
      high = middle;
  }
  if (low < units.size() && covers(codeOf(units[low]), address))
    return withEntries(*units[low].unit);
  auto found = llvm::find_if(units, [&](Unit &each) { return covers(codeOf(each), address); });
  return found == units.end() ? nullptr : withEntries(*found->unit);
}

const DebugInfo::UnitIndex &DebugInfo::indexOf(llvm::DWARFUnit &unit) {
  auto [entry, isNew] = indexes.try_emplace(&unit);
  UnitIndex &index = entry->second;
  if (!isNew)
    return index;
  llvm::ArrayRef<llvm::DWARFDebugInfoEntry> entries = entriesOf(unit);
  constexpr size_t entriesPerFunction = 12;
  index.definitions.reserve(entries.size() / entriesPerFunction);
  index.code.reserve(entries.size() / entriesPerFunction);
  for (const llvm::DWARFDebugInfoEntry &raw : entries) {
    Die die(&unit, &raw);
    if (raw.getTag() == DW_TAG_subprogram && !hasAttribute(die, DW_AT_declaration)) {
      // Reading where each one ends would take longer than all the rest.
      if (!hasAttribute(die, DW_AT_high_pc))
        for (const llvm::DWARFAddressRange &range : rangesOf(die))
          index.code.push_back({range.LowPC, index.definitions.size()});
      else if (uint64_t begin = toAddress(die.find(DW_AT_low_pc), 0); begin > 1)
        index.code.push_back({begin, index.definitions.size()});
      index.definitions.push_back(die);
    } else if (raw.getTag() == DW_TAG_variable && !isInFunction(die) &&
               (hasAttribute(die, DW_AT_location) || hasAttribute(die, DW_AT_const_value))) {
      index.globals[nameOf(die)].push_back(die);
    }
  }
  // They are nearly in order already, which suits the C library's merge sort.
  llvm::array_pod_sort(index.code.begin(), index.code.end());
  return index;
}

Die DebugInfo::functionAt(FileAddress address) {
  llvm::DWARFUnit *unit = unitAt(address);
  if (!unit)
    return {};
  const UnitIndex &index = indexOf(*unit);
  auto after =
      std::ranges::upper_bound(index.code, static_cast<uint64_t>(address), {}, &Piece::begin);
  Die before = after == index.code.begin() ? Die() : index.definitions[after[-1].definition];
  return covers(rangesOf(before), address) ? before : Die();
}

llvm::ArrayRef<Die> DebugInfo::functionsNamed(llvm::DWARFUnit &unit, llvm::StringRef linkageName) {
  indexOf(unit);
  auto &functions = indexes[&unit].functions;
  if (functions.empty())
    for (const llvm::DWARFDebugInfoEntry &raw : unit.dies())
      if (Die die(&unit, &raw); raw.getTag() == DW_TAG_subprogram)
        functions[linkageNameOf(die).empty() ? nameOf(die) : linkageNameOf(die)].push_back(die);
  auto found = functions.find(linkageName);
  return found == functions.end() ? llvm::ArrayRef<Die>() : found->second;
}

llvm::ArrayRef<Die> DebugInfo::globalsNamed(llvm::DWARFUnit &unit, llvm::StringRef name) {
  const auto &globals = indexOf(unit).globals;
  auto found = globals.find(name);
  return found == globals.end() ? llvm::ArrayRef<Die>() : found->second;
}

std::vector<Die> DebugInfo::globalsNamed(llvm::StringRef name) {
  std::vector<Die> found;
  findUnit([&](llvm::DWARFUnit &unit) {
    llvm::append_range(found, globalsNamed(unit, name));
    return false;
  });
  return found;
}

void DebugInfo::findUnit(llvm::function_ref<bool(llvm::DWARFUnit &)> visit) {
  for (const auto &skeleton : context->compile_units())
    if (llvm::DWARFUnit *unit = withEntries(*skeleton); unit && visit(*unit))
      return;
}

void DebugInfo::findClass(llvm::StringRef identifier, llvm::function_ref<bool(Die)> visit) {
  auto search = [&](llvm::DWARFUnit &unit) {
    auto [entry, isNew] = classes.try_emplace(&unit);
    if (isNew)
      for (const llvm::DWARFDebugInfoEntry &raw : entriesOf(unit))
        if (Die die(&unit, &raw); isClassDefinition(die))
          entry->second[nameOf(die).split('<').first].push_back(die);
    return llvm::any_of(entry->second.lookup(identifier), visit);
  };
  // A split unit's type units are in its own file.
  llvm::SmallPtrSet<llvm::DWARFContext *, 2> files;
  findUnit([&](llvm::DWARFUnit &unit) {
    llvm::DWARFContext &file = unit.getContext();
    return search(unit) ||
           (files.insert(&file).second &&
            llvm::any_of(unit.isDWOUnit() ? file.dwo_units() : file.normal_units(),
                         [&](const auto &other) { return other->isTypeUnit() && search(*other); }));
  });
}

} // namespace closure
