#include "debuginfo/fixed_variables.h"

#include "debuginfo/die.h"
#include "debuginfo/entries.h"

#include <llvm/DebugInfo/DWARF/DWARFCompileUnit.h>
#include <llvm/Object/ELFObjectFile.h>

#include <cstring>
#include <map>

namespace closure {
namespace {

using namespace llvm::dwarf;

llvm::ArrayRef<uint8_t> locationBytesOf(Die variable) {
  return toBlock(variable.find(DW_AT_location)).value_or(llvm::ArrayRef<uint8_t>());
}

/// The word that `bytes` give, if they are one operation and no more: `direct`, which has the word
/// in place, or one of `indexed`, which have its index in the unit's table.
std::optional<uint64_t> soleOperandOf(Die variable, llvm::ArrayRef<uint8_t> bytes, uint8_t direct,
                                      std::array<uint8_t, 2> indexed) {
  llvm::DataExtractor data(bytes, /*IsLittleEndian=*/true, wordSize);
  uint64_t at = 0;
  uint8_t operation = data.getU8(&at);
  std::optional<uint64_t> word;
  if (operation == direct)
    word = data.getU64(&at);
  else if (llvm::is_contained(indexed, operation))
    if (auto entry = variable.getDwarfUnit()->getAddrOffsetSectionItem(data.getULEB128(&at)))
      word = entry->Address;
  return at == bytes.size() ? word : std::nullopt;
}

/// The address of a variable whose location is that and nothing more.
std::optional<uint64_t> fixedAddressOf(Die variable) {
  return soleOperandOf(variable, locationBytesOf(variable), DW_OP_addr,
                       {DW_OP_addrx, DW_OP_GNU_addr_index});
}

bool takesThreadOffset(uint8_t operation) {
  return operation == DW_OP_form_tls_address || operation == DW_OP_GNU_push_tls_address;
}

/// Where a variable is in its file's block, if it is thread-local.
std::optional<uint64_t> offsetInBlock(Die variable) {
  llvm::ArrayRef<uint8_t> bytes = locationBytesOf(variable);
  if (bytes.empty() || !takesThreadOffset(bytes.back()))
    return std::nullopt;
  return soleOperandOf(variable, bytes.drop_back(), DW_OP_const8u,
                       {DW_OP_constx, DW_OP_GNU_const_index});
}

void forEachVariableIn(llvm::DWARFUnit &skeleton, llvm::function_ref<void(Die)> visit) {
  if (llvm::DWARFUnit *unit = withEntries(skeleton))
    for (const llvm::DWARFDebugInfoEntry &entry : entriesOf(*unit))
      if (entry.getTag() == DW_TAG_variable)
        visit(Die(unit, &entry));
}

/// Visits what follows `operation`, wherever a location of `length` bytes may start with it.
void forEachOperand(llvm::DWARFUnit &unit, uint8_t length, uint8_t operation,
                    llvm::function_ref<void(const char *)> visit) {
  llvm::StringRef bytes =
      unit.getInfoSection().Data.slice(unit.getOffset(), unit.getNextUnitOffset());
  std::array<uint8_t, 2> start{length, operation};
  while (const auto *found = static_cast<const char *>(
             memmem(bytes.data(), bytes.size(), start.data(), start.size()))) {
    bytes = bytes.drop_front(found - bytes.data() + 1);
    if (bytes.size() >= length)
      visit(bytes.data() + 1);
  }
}

} // namespace

void FixedVariables::findMentions() {
  AddressRange data{UINT64_MAX, 0};
  for (llvm::object::ELFSectionRef section : file.sections())
    if (section.getFlags() & llvm::ELF::SHF_WRITE)
      data = {std::min(data.begin, section.getAddress()),
              std::max(data.end, section.getAddress() + section.getSize())};
  mentions.emplace();
  auto add = [&](const char *bytes, uint32_t unit) {
    if (uint64_t address = llvm::support::endian::read64le(bytes); data.contains(address))
      mentions->emplace_back(address, unit);
  };
  // A unit has its addresses either in place or in a table, which ends where the next one starts.
  llvm::StringRef tables = context.getDWARFObj().getAddrSection().Data;
  std::map<uint64_t, uint32_t> starts;
  for (uint32_t number = 0; number < context.getNumCompileUnits(); ++number) {
    llvm::DWARFUnit &unit = *context.getUnitAtIndex(number);
    if (std::optional<uint64_t> start =
            toSectionOffset(unit.getUnitDIE().find({DW_AT_addr_base, DW_AT_GNU_addr_base})))
      starts.emplace(*start, number);
    else
      forEachOperand(unit, 1 + wordSize, DW_OP_addr,
                     [&](const char *bytes) { add(bytes, number); });
  }
  for (auto [start, number] : llvm::reverse(starts)) {
    for (llvm::StringRef rest = tables.substr(start); rest.size() >= wordSize;
         rest = rest.drop_front(wordSize))
      add(rest.data(), number);
    tables = tables.take_front(start);
  }
  llvm::sort(*mentions);
}

Die FixedVariables::at(FileAddress start) {
  auto address = static_cast<uint64_t>(start);
  if (!mentions)
    findMentions();
  for (auto [mentioned, number] :
       std::ranges::equal_range(*mentions, address, {}, &std::pair<uint64_t, uint32_t>::first)) {
    if (!variables.contains(address) && parsedUnits.insert(number).second)
      forEachVariableIn(*context.getUnitAtIndex(number), [&](Die die) {
        if (std::optional<uint64_t> own = fixedAddressOf(die))
          variables.emplace(*own, die);
      });
  }
  auto found = variables.find(address);
  return found == variables.end() ? Die() : found->second;
}

void FixedVariables::forEachThreadLocal(llvm::function_ref<void(Die, uint64_t)> visit,
                                        llvm::function_ref<bool()> isDone) {
  if (!threadLocalUnits) {
    threadLocalUnits.emplace();
    for (const auto &unit : context.compile_units()) {
      // A split unit's bytes are in another file.
      bool mayHaveOne = unit->getUnitDIE().find({DW_AT_dwo_name, DW_AT_GNU_dwo_name}).has_value();
      forEachOperand(*unit, 2 + wordSize, DW_OP_const8u, [&](const char *bytes) {
        mayHaveOne |= takesThreadOffset(static_cast<uint8_t>(bytes[wordSize]));
      });
      if (mayHaveOne)
        threadLocalUnits->push_back(unit.get());
    }
  }
  for (llvm::DWARFUnit *unit : *threadLocalUnits)
    if (!isDone())
      forEachVariableIn(*unit, [&](Die die) {
        if (std::optional<uint64_t> offset = offsetInBlock(die))
          visit(die, *offset);
      });
}

} // namespace closure
