#include "debuginfo/line_table.h"

#include "debuginfo/die.h"
#include "debuginfo/line_header.h"

namespace closure {
namespace {

using Row = llvm::DWARFDebugLine::Row;

struct FunctionLines {
  llvm::DWARFUnit *unit = nullptr;
  const llvm::DWARFDebugLine::LineTable *table = nullptr;
  std::vector<const Row *> rows;
};

FunctionLines linesOf(Die function) {
  FunctionLines lines;
  llvm::DWARFAddressRangesVector ranges = rangesOf(function);
  if (ranges.empty())
    return lines;
  lines.unit = function.getDwarfUnit();
  if (lines.unit->isDWOUnit())
    lines.unit = lines.unit->getLinkedUnit();
  if (lines.unit && soundLineTableOf(*lines.unit))
    lines.table = lines.unit->getContext().getLineTableForUnit(lines.unit);
  std::vector<uint32_t> indices;
  if (lines.table)
    lines.table->lookupAddressRange({ranges[0].LowPC, llvm::object::SectionedAddress::UndefSection},
                                    ranges[0].HighPC - ranges[0].LowPC, indices);
  for (uint32_t index : indices)
    lines.rows.push_back(&lines.table->Rows[index]);
  return lines;
}

} // namespace

std::optional<FileAddress> prologueEnd(Die function) {
  std::vector<const Row *> rows = linesOf(function).rows;
  for (const Row *row : rows)
    if (row->PrologueEnd)
      return FileAddress{row->Address.Address};
  // GCC marks nothing, but starts a second row there.
  if (rows.size() > 1 && producerOf(function).starts_with("GNU"))
    return FileAddress{rows[1]->Address.Address};
  return std::nullopt;
}

void setLineAt(Function &function, Die die, FileAddress address) {
  FunctionLines lines = linesOf(die);
  auto row = std::ranges::upper_bound(lines.rows, static_cast<uint64_t>(address), {},
                                      [](const Row *each) { return each->Address.Address; });
  row = std::find_if(row == lines.rows.begin() ? row : row - 1, lines.rows.end(),
                     [](const Row *each) { return each->Line != 0; });
  if (row != lines.rows.end() &&
      lines.table->getFileNameByIndex((*row)->File, lines.unit->getCompilationDir(),
                                      llvm::DILineInfoSpecifier::FileLineInfoKind::AbsoluteFilePath,
                                      function.file))
    function.line = (*row)->Line;
}

FirstLine firstLineOf(Die function) {
  FirstLine first;
  for (const Row *row : linesOf(function).rows) {
    first.end = FileAddress{row->Address.Address};
    if (first.line == 0)
      first.line = row->Line;
    else if (row->Line != 0 && row->Line != first.line)
      break;
  }
  return first;
}

} // namespace closure
