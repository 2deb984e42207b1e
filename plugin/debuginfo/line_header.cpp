#include "debuginfo/line_header.h"

#include "core/address.h"

#include <llvm/DebugInfo/DWARF/DWARFContext.h>

namespace closure {
namespace {

using namespace llvm::dwarf;

/// The forms of each entry of a list of folders or files, if DWARF 5 allows them all there. LLVM
/// jumps wild on a form that it does not know, and one that takes no bytes lets a list be endless.
std::optional<llvm::SmallVector<Form>> entryFormsAt(const llvm::DataExtractor &data, uint64_t &at) {
  constexpr std::array<uint64_t, 16> allowed{
      DW_FORM_string, DW_FORM_line_strp, DW_FORM_strp,   DW_FORM_strp_sup,
      DW_FORM_strx,   DW_FORM_strx1,     DW_FORM_strx2,  DW_FORM_strx3,
      DW_FORM_strx4,  DW_FORM_udata,     DW_FORM_data1,  DW_FORM_data2,
      DW_FORM_data4,  DW_FORM_data8,     DW_FORM_data16, DW_FORM_block};
  llvm::SmallVector<Form> forms;
  for (uint8_t left = data.getU8(&at); left > 0; --left) {
    data.getULEB128(&at);
    uint64_t form = data.getULEB128(&at);
    // dwz moves strings to another file, and has a form of its own for them.
    if (!llvm::is_contained(allowed, form) && form != DW_FORM_GNU_strp_alt)
      return std::nullopt;
    forms.push_back(static_cast<Form>(form));
  }
  return forms;
}

bool isSoundHeader(const llvm::DWARFDataExtractor &data, uint64_t at) {
  DwarfFormat format = data.getInitialLength(&at).second;
  FormParams parameters{data.getU16(&at), wordSize, format};
  if (parameters.Version < 5)
    return true;
  // Two sizes, the header's length, and five bytes that describe the rows.
  at += 2 + parameters.getDwarfOffsetByteSize() + 5;
  uint8_t opcodes = data.getU8(&at);
  at += opcodes - (opcodes > 0);
  std::optional<llvm::SmallVector<Form>> forms = entryFormsAt(data, at);
  if (!forms || forms->empty())
    return false;
  for (uint64_t folders = data.getULEB128(&at); folders > 0; --folders)
    for (Form form : *forms) {
      uint64_t before = at;
      llvm::DWARFFormValue::skipValue(form, data, &at, parameters);
      if (at <= before || !data.isValidOffset(at))
        return false;
    }
  return entryFormsAt(data, at).has_value();
}

} // namespace

std::optional<uint64_t> soundLineTableOf(llvm::DWARFUnit &unit) {
  std::optional<uint64_t> offset = toSectionOffset(unit.getUnitDIE().find(DW_AT_stmt_list));
  if (!offset)
    return std::nullopt;
  *offset += unit.getLineTableOffset();
  llvm::DWARFDataExtractor data(unit.getLineSection().Data, /*IsLittleEndian=*/true, wordSize);
  return isSoundHeader(data, *offset) ? offset : std::nullopt;
}

} // namespace closure
