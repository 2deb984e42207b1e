#include "debuginfo/die.h"

#include "debuginfo/line_header.h"

#include <llvm/DebugInfo/DWARF/DWARFAbbreviationDeclaration.h>
#include <llvm/DebugInfo/DWARF/DWARFTypeUnit.h>
#include <llvm/Support/Path.h>

namespace closure {

using namespace llvm::dwarf;

namespace {

Die typeWithSignature(llvm::DWARFUnit &from, uint64_t signature) {
  llvm::DWARFTypeUnit *unit =
      from.getContext().getTypeUnitForHash(from.getVersion(), signature, from.isDWOUnit());
  return unit ? unit->getDIEForOffset(unit->getOffset() + unit->getTypeOffset()) : Die();
}

/// Reads only the header of the line table: its rows take far longer.
std::string fileNumbered(llvm::DWARFUnit &owner, uint64_t index) {
  bool usesSkeleton = owner.isDWOUnit() && !owner.isTypeUnit();
  llvm::DWARFUnit *unit = usesSkeleton ? owner.getLinkedUnit() : &owner;
  std::optional<uint64_t> offset = unit ? soundLineTableOf(*unit) : std::nullopt;
  if (!offset)
    return "";
  llvm::DWARFContext &context = unit->getContext();
  llvm::DWARFDataExtractor data(context.getDWARFObj(), unit->getLineSection(),
                                /*IsLittleEndian=*/true, wordSize);
  llvm::DWARFDebugLine::Prologue header;
  std::string path;
  if (!llvm::errorToBool(header.parse(data, &*offset, llvm::consumeError, context, unit)))
    header.getFileNameByIndex(index, unit->getCompilationDir(),
                              llvm::DILineInfoSpecifier::FileLineInfoKind::AbsoluteFilePath, path);
  return path;
}

} // namespace

bool hasAttribute(Die die, Attribute attribute) {
  const auto *abbreviation = die ? die.getAbbreviationDeclarationPtr() : nullptr;
  return abbreviation && abbreviation->findAttributeIndex(attribute);
}

llvm::StringRef nameOf(Die die) { return toStringRef(die.findRecursively(DW_AT_name)); }

llvm::StringRef linkageNameOf(Die die) {
  return toStringRef(die.findRecursively({DW_AT_linkage_name, DW_AT_MIPS_linkage_name}));
}

bool flagOf(Die die, Attribute attribute) {
  return toUnsigned(die.findRecursively(attribute), 0) != 0;
}

uint32_t lineOf(Die die) { return toUnsigned(die.findRecursively(DW_AT_decl_line), 0); }

Die referenceOf(Die die, Attribute attribute) {
  std::optional<llvm::DWARFFormValue> value = die.findRecursively(attribute);
  if (!value || !value->getUnit())
    return {};
  // The attribute may have been found in another unit, to which its offset is relative.
  auto &unit = const_cast<llvm::DWARFUnit &>(*value->getUnit());
  if (std::optional<uint64_t> signature = value->getAsSignatureReference())
    return typeWithSignature(unit, *signature);
  Die holder = unit.getUnitDIE(false);
  Die target = holder.getAttributeValueAsReferencedDie(*value);
  return throughSignature(target);
}

Die throughSignature(Die die) {
  if (!hasAttribute(die, DW_AT_signature))
    return die;
  Die type =
      typeWithSignature(*die.getDwarfUnit(), toSignatureReference(die.find(DW_AT_signature), 0));
  return type ? type : die;
}

std::optional<uint64_t> countOf(Die subrange) {
  if (std::optional<uint64_t> count = toUnsigned(subrange.find(DW_AT_count)))
    return count;
  std::optional<uint64_t> last = toUnsigned(subrange.find(DW_AT_upper_bound));
  return last ? std::optional(*last + 1) : std::nullopt;
}

Die originOf(Die die) {
  Die origin = die.getAttributeValueAsReferencedDie(DW_AT_abstract_origin);
  return origin ? origin : die;
}

uint64_t languageOf(Die die) {
  uint64_t code = die ? toUnsigned(die.getDwarfUnit()->getUnitDIE().find(DW_AT_language), 0) : 0;
  // LLVM's questions about a language are undefined for one that it does not list.
  return code > DW_LANG_hi_user || LanguageString(code).empty() ? uint64_t{DW_LANG_lo_user} : code;
}

llvm::StringRef producerOf(Die die) {
  return die ? toStringRef(die.getDwarfUnit()->getUnitDIE().find(DW_AT_producer)) : "";
}

llvm::DWARFAddressRangesVector rangesOf(Die die) {
  if (!hasAttribute(die, DW_AT_low_pc) && !hasAttribute(die, DW_AT_ranges))
    return {};
  llvm::DWARFAddressRangesVector ranges = orEmpty(die.getAddressRanges());
  std::erase_if(ranges, [](const llvm::DWARFAddressRange &range) { return range.LowPC <= 1; });
  return ranges;
}

bool covers(const llvm::DWARFAddressRangesVector &ranges, FileAddress address) {
  auto wanted = static_cast<uint64_t>(address);
  return llvm::any_of(ranges, [&](const llvm::DWARFAddressRange &range) {
    return range.LowPC > 1 && range.LowPC <= wanted && wanted < range.HighPC;
  });
}

std::optional<FileAddress> entryOf(Die function) {
  llvm::DWARFAddressRangesVector ranges = rangesOf(function);
  return ranges.empty() ? std::nullopt : std::optional(FileAddress{ranges[0].LowPC});
}

std::vector<Die> childrenOf(Die die, Tag tag) {
  std::vector<Die> found;
  for (Die child = die.getFirstChild(); child && !child.isNULL(); child = child.getSibling())
    if (child.getTag() == tag)
      found.push_back(child);
  return found;
}

void setDeclaration(Function &function, Die die) {
  function.line = lineOf(die);
  if (function.line == 0)
    return;
  // LLVM's getDeclFile misses GCC's implicit constants, which do not know their unit.
  constexpr unsigned maxOrigins = 8;
  for (unsigned step = 0; die && !hasAttribute(die, DW_AT_decl_file) && step < maxOrigins; ++step)
    die = originOf(die) != die ? originOf(die)
                               : die.getAttributeValueAsReferencedDie(DW_AT_specification);
  std::optional<llvm::DWARFFormValue> index = die.find(DW_AT_decl_file);
  llvm::SmallString<256> path(index ? fileNumbered(*die.getDwarfUnit(), index->getRawUValue())
                                    : "");
  llvm::sys::path::remove_dots(path);
  function.file = path.str();
}

} // namespace closure
