#include "debuginfo/call_frame.h"

#include <llvm/DebugInfo/DWARF/DWARFDebugFrame.h>
#include <llvm/Support/Endian.h>

namespace closure {
namespace {

using namespace llvm::dwarf;
using llvm::support::little32_t;

[[noreturn]] void unknown() {
  fail("the unwinding tables do not say where this function's frame is. Build with -O0");
}

/// The description of the code at `position`, by way of the linker's sorted index.
Address findDescription(Image &image, Address position) {
  struct Entry {
    little32_t code;
    little32_t description;
  };
  constexpr std::array<uint8_t, 4> usualEncodings{
      1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4, DW_EH_PE_datarel | DW_EH_PE_sdata4};
  constexpr size_t headerSize = 12;
  AddressRange section = image.section(".eh_frame_hdr");
  llvm::ArrayRef<uint8_t> bytes =
      image.module().constantsAt(image.toFile(section.begin)).take_front(section.size());
  if (bytes.size() < headerSize ||
      bytes.take_front(usualEncodings.size()) != llvm::ArrayRef(usualEncodings))
    unknown();
  auto entries = llvm::ArrayRef(reinterpret_cast<const Entry *>(bytes.data() + headerSize),
                                (bytes.size() - headerSize) / sizeof(Entry))
                     .take_front(llvm::support::endian::read32le(bytes.data() + 8));
  const Entry *after = std::ranges::upper_bound(entries, position, {}, [&](const Entry &entry) {
    return section.begin + int32_t{entry.code};
  });
  if (after == entries.begin())
    unknown();
  return section.begin + int32_t{after[-1].description};
}

/// A record starts with its length.
std::string recordAt(Image &image, Address address) {
  llvm::StringRef bytes = llvm::toStringRef(image.module().constantsAt(image.toFile(address)));
  uint64_t length = bytes.size() < 8 ? 0 : llvm::support::endian::read32le(bytes.data());
  if (length < 4 || length > bytes.size() - 4)
    unknown();
  return bytes.take_front(length + 4).str();
}

} // namespace

Address frameAddressAt(Image &image, Address position, Frame &frame) {
  // LLVM parses only whole sections, so it is given one of just this record and its common part.
  Address address = findDescription(image, position);
  std::string description = recordAt(image, address);
  std::string common =
      recordAt(image, address + 4 - llvm::support::endian::read32le(&description[4]));
  llvm::support::endian::write32le(&description[4], common.size() + 4);
  std::string section = common + description;
  llvm::DWARFDebugFrame parsed(llvm::Triple::x86_64, /*IsEH=*/true, address - common.size());
  if (llvm::errorToBool(
          parsed.parse(llvm::DWARFDataExtractor(section, /*IsLittleEndian=*/true, wordSize))) ||
      parsed.empty())
    unknown();
  const auto *entry = llvm::dyn_cast<FDE>(&*std::prev(parsed.end()));
  if (!entry || position - entry->getInitialLocation() >= entry->getAddressRange())
    unknown();
  std::optional<UnwindLocation> rule;
  for (const UnwindRow &row : orEmpty(UnwindTable::create(entry)))
    if (row.hasAddress() && row.getAddress() <= position)
      rule = row.getCFAValue();
  if (!rule || rule->getLocation() != UnwindLocation::RegPlusOffset ||
      rule->getRegister() > static_cast<uint32_t>(Register::R15))
    unknown();
  return frame.word(static_cast<Register>(rule->getRegister())) + rule->getOffset();
}

} // namespace closure
