// Made-up ELF and DWARF, with damage that the `files` fuzzer has found to matter.
#include "debuginfo/die.h"
#include "debuginfo/line_header.h"
#include "fakes.h"

#include <llvm/ADT/StringExtras.h>

using namespace closure;
using namespace llvm::ELF;
using namespace llvm::dwarf;

namespace {

/// One DWARF 5 unit, whose line table lists one folder and one file.
class OneUnit {
public:
  OneUnit(uint8_t language, uint8_t folderForm, uint8_t fileForm) {
    // clang-format off
    add("debug_abbrev", {1, DW_TAG_compile_unit, 0, DW_AT_language, DW_FORM_data1,
                         DW_AT_stmt_list, DW_FORM_sec_offset, 0, 0, 0});
    add("debug_info", {14, 0, 0, 0, 5, 0, DW_UT_compile, 8, 0, 0, 0, 0, 1, language, 0, 0, 0, 0});
    add("debug_line", {26, 0, 0, 0, 5, 0, 8, 0, 18, 0, 0, 0, 1, 1, 1, 0, 1, 1,
                       1, DW_LNCT_path, folderForm, 1, '/', 0,
                       1, DW_LNCT_path, fileForm, 1, 'a', 0});
    // clang-format on
    context = llvm::DWARFContext::create(sections, wordSize);
  }

  llvm::DWARFUnit &unit() { return *context->getUnitAtIndex(0); }

private:
  void add(const char *name, const std::vector<uint8_t> &bytes) {
    sections[name] = llvm::MemoryBuffer::getMemBufferCopy(llvm::toStringRef(bytes));
  }

  llvm::StringMap<std::unique_ptr<llvm::MemoryBuffer>> sections;
  std::unique_ptr<llvm::DWARFContext> context;
};

} // namespace

TEST_CASE("a line table is refused if its header has a form that cannot be there") {
  CHECK(soundLineTableOf(OneUnit(DW_LANG_C, DW_FORM_string, DW_FORM_string).unit()) == 0U);
  const uint8_t form = GENERATE(0, 0x7f, DW_FORM_flag_present, DW_FORM_indirect);
  CHECK_FALSE(soundLineTableOf(OneUnit(DW_LANG_C, form, DW_FORM_string).unit()));
  CHECK_FALSE(soundLineTableOf(OneUnit(DW_LANG_C, DW_FORM_string, form).unit()));
}

TEST_CASE("any language may be put to LLVM's questions") {
  auto isReadAsC = [](uint8_t code) {
    OneUnit file(code, DW_FORM_string, DW_FORM_string);
    uint64_t language = languageOf(file.unit().getUnitDIE());
    CHECK((language == DW_LANG_lo_user) == LanguageString(code).empty());
    return isC(static_cast<llvm::dwarf::SourceLanguage>(language));
  };
  CHECK(isReadAsC(DW_LANG_C11));
  CHECK_FALSE(isReadAsC(0));
  CHECK_FALSE(isReadAsC(0xf0));
}

TEST_CASE("a compressed section's claim of its size is not believed without limit") {
  struct File {
    Elf64_Ehdr header;
    std::array<Elf64_Shdr, 3> sections;
    Elf64_Chdr compressed;
    std::array<char, 16> names;
  };
  const File file{.header = {.e_ident = {0x7f, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                             .e_type = ET_DYN,
                             .e_machine = EM_X86_64,
                             .e_shoff = offsetof(File, sections),
                             .e_shentsize = sizeof(Elf64_Shdr),
                             .e_shnum = 3,
                             .e_shstrndx = 2},
                  .sections = {{{},
                                {.sh_name = 1,
                                 .sh_type = SHT_PROGBITS,
                                 .sh_flags = SHF_COMPRESSED,
                                 .sh_offset = offsetof(File, compressed),
                                 .sh_size = sizeof file.compressed},
                                {.sh_type = SHT_STRTAB,
                                 .sh_offset = offsetof(File, names),
                                 .sh_size = sizeof file.names}}},
                  .compressed = {.ch_type = ELFCOMPRESS_ZLIB, .ch_size = uint64_t{1} << 60},
                  .names = {"\0.debug_info"}};
  auto object = llvm::cantFail(llvm::object::ELF64LEObjectFile::create(
      {llvm::StringRef(reinterpret_cast<const char *>(&file), sizeof file), "damaged"}));
  CHECK(DebugInfo(object).isEmpty());
}
