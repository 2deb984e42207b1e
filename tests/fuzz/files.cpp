// Looks at a real program through a damaged copy of its executable. Its memory is intact.
#include "scene.h"

#include "debuginfo/call_frame.h"
#include "debuginfo/die.h"
#include "debuginfo/line_table.h"
#include "host/thread_locals.h"

#include <sys/mman.h>
#include <unistd.h>

namespace closure::fuzz {
namespace {

using namespace llvm::dwarf;

/// Bytes of the file that are damaged alike.
struct Part {
  uint64_t offset;
  uint64_t size;
  /// The size of the numbers in it.
  unsigned width;
};

/// A variable or a function, and the numbers in `.debug_info` that its answer may rest on. Damage
/// anywhere else in so large a section would seldom be read.
struct Entries {
  struct Entry {
    /// In its unit, which is what a reference holds.
    uint64_t offset;
    /// The index of the entry that led to this one.
    size_t from;
  };

  struct Reference {
    uint64_t place;
    size_t owner;
  };

  Entries(Die root, uint64_t sectionOffset);

  std::vector<Entry> all;
  std::vector<Part> numbers;
  std::vector<Reference> references;
};

Entries::Entries(Die root, uint64_t sectionOffset) {
  constexpr size_t mostEntries = 400;
  std::vector<Die> pending;
  std::set<Die> seen;
  size_t next = 0;
  auto add = [&](Die die) {
    if (!die || die.getDwarfUnit()->isTypeUnit() || !seen.insert(die).second)
      return;
    pending.push_back(die);
    all.push_back({die.getOffset() - die.getDwarfUnit()->getOffset(), next});
  };
  for (add(root); next < std::min(pending.size(), mostEntries); ++next) {
    Die die = pending[next];
    numbers.push_back({sectionOffset + die.getOffset(), 1, 1});
    for (const llvm::DWARFAttribute &attribute : die.attributes()) {
      unsigned size = attribute.ByteSize;
      if (attribute.Value.getForm() == DW_FORM_ref4)
        references.push_back({sectionOffset + attribute.Offset, next});
      else if (size > 0)
        numbers.push_back({sectionOffset + attribute.Offset, size, size <= wordSize ? size : 1});
      if (attribute.Attr != DW_AT_sibling)
        add(die.getAttributeValueAsReferencedDie(attribute.Value));
    }
    add(die.getParent());
    if (!die.getParent() || die.getTag() == DW_TAG_namespace || die.getTag() == DW_TAG_module)
      continue;
    for (Die child : die.children())
      if (child.getTag() != DW_TAG_typedef &&
          (child.getTag() != DW_TAG_subprogram || nameOf(child).starts_with("operator()")))
        add(child);
  }
}

/// A scene, with where its executable can be damaged.
class Subject {
public:
  explicit Subject(Scene &scene) : scene(scene), file(mapFile(scene.executable())) {
    auto elf = llvm::cantFail(llvm::object::ELF64LEFile::create(file->getBuffer()));
    const auto &header = elf.getHeader();
    parts = {{0, sizeof header, 2},
             {header.e_phoff, uint64_t{header.e_phnum} * header.e_phentsize, wordSize},
             {header.e_shoff, uint64_t{header.e_shnum} * header.e_shentsize, 4}};
    for (const auto &section : llvm::cantFail(elf.sections())) {
      llvm::StringRef name = llvm::cantFail(elf.getSectionName(section));
      if (name == ".debug_info" && !(section.sh_flags & llvm::ELF::SHF_COMPRESSED))
        infoOffset = section.sh_offset;
      if (section.sh_size < wordSize)
        continue;
      // A header says how to read all the rest.
      if (name.starts_with(".debug_"))
        parts.push_back({section.sh_offset, std::min<uint64_t>(section.sh_size, 64), 1});
      // Swift's descriptors are among the constants.
      if (llvm::is_contained({".symtab", ".dynsym", ".rodata", ".eh_frame_hdr"}, name) ||
          name.starts_with("swift5_"))
        parts.push_back({section.sh_offset, section.sh_size, 4});
      if (name.starts_with(".debug_") || name.ends_with("strtab") || name == ".eh_frame" ||
          name == "swift5_typeref" || name.starts_with(".note"))
        parts.push_back({section.sh_offset, section.sh_size, 1});
    }
    Knowledge known(scene);
    if (!known.scope.function)
      return;
    roots.emplace_back(known.scope.machineFunction, infoOffset);
    for (Die variable : known.scope.variables()) {
      names.push_back(nameOf(variable).str());
      roots.emplace_back(variable, infoOffset);
    }
  }

  Scene &scene;
  std::unique_ptr<llvm::MemoryBuffer> file;
  std::vector<Part> parts;
  /// The frame's function, then one for each of `names`.
  std::vector<Entries> roots;
  std::vector<std::string> names;

  /// Zero if the entries are compressed.
  uint64_t infoOffset = 0;
};

class DamagedCopy {
public:
  explicit DamagedCopy(llvm::StringRef original) : bytes(original) {}
  DamagedCopy(const DamagedCopy &) = delete;
  DamagedCopy &operator=(const DamagedCopy &) = delete;
  ~DamagedCopy() { close(descriptor); }

  void damage(Input &input, const Part &part) {
    auto somewhere = [&] {
      return part.offset +
             (input.ConsumeIntegralInRange<uint64_t>(0, (part.size / part.width) - 1) * part.width);
    };
    uint64_t at = somewhere();
    uint64_t top = uint64_t{1} << ((8 * part.width) - 1);
    std::array<uint64_t, 5> extremes{0, 1, top - 1, top, UINT64_MAX};
    uint64_t number = read(at, part.width);
    switch (input.ConsumeIntegralInRange(0, 7)) {
    case 0: number = pick(input, extremes); break;
    case 1: number ^= top >> input.ConsumeIntegralInRange<unsigned>(0, (8 * part.width) - 1); break;
    case 2: number += input.ConsumeIntegral<int8_t>(); break;
    case 3: number = input.ConsumeIntegral<uint64_t>(); break;
    case 4: number = read(somewhere(), part.width); break;
    // As relative pointers, these two lead to the part itself, and to where another leads.
    case 5: number = somewhere() - at; break;
    case 6: {
      uint64_t other = somewhere();
      number = other + read(other, part.width) - at;
      break;
    }
    default:
      std::memset(
          &bytes[at], static_cast<uint8_t>(pick(input, extremes)),
          std::min(input.ConsumeIntegralInRange<uint64_t>(1, 256), part.offset + part.size - at));
      return;
    }
    write(at, part.width, number);
  }

  /// Points a reference at any entry, or back at one that leads to it, which makes a ring.
  void redirect(Input &input, const Entries &entries) {
    const Entries::Reference &reference = pick(input, entries.references);
    const Entries::Entry *target = &entries.all[reference.owner];
    if (input.ConsumeBool())
      target = &pick(input, entries.all);
    else
      for (int steps = input.ConsumeIntegralInRange(0, 5); steps > 0; --steps)
        target = &entries.all[target->from];
    write(reference.place, 4, target->offset);
  }

  /// The path of a file that lasts as long as this does.
  std::string save() {
    require(::write(descriptor, bytes.data(), bytes.size()) == std::ssize(bytes),
            "the copy was written");
    return "/proc/self/fd/" + std::to_string(descriptor);
  }

private:
  uint64_t read(uint64_t at, unsigned width) const {
    uint64_t number = 0;
    std::memcpy(&number, &bytes[at], width);
    return number;
  }

  void write(uint64_t at, unsigned width, uint64_t number) {
    std::memcpy(&bytes[at], &number, width);
  }

  std::string bytes;
  int descriptor = memfd_create("damaged", 0);
};

void ask(llvm::function_ref<void()> question) {
  attempt([&] {
    question();
    return true;
  });
}

/// What `closure show` asks in each of its forms, and what the other commands ask of a file.
void lookAtFrame(Scene &scene, llvm::ArrayRef<std::string> names) {
  Knowledge known(scene);
  const Scope &scope = known.scope;
  Reader reader(scene, {});
  ask([&] { known.languages.variables(scope); });
  for (const std::string &name : names)
    ask([&] { look(known.languages.find(&scope, name, reader), scene); });
  ask([&] { known.languages.find(&scope, "main.absent", reader); });
  auto lookFor = [&](auto question) {
    ask([&] {
      if (std::optional<Slot> slot = known.languages.ask(question))
        look(*slot, scene);
    });
  };
  if (SourceLanguage *own = known.languages.readerOf(scope.function))
    lookFor([&](SourceLanguage &language) {
      return &language == own ? language.current(scope) : std::nullopt;
    });
  lookFor([&](Language &language) { return language.returned(scene); });
  if (std::optional<FileAddress> entry = entryOf(scope.machineFunction))
    lookFor(
        [&](Language &language) { return language.called(scene, scope.image->toProcess(*entry)); });
  Image &executable = *known.program.images().begin();
  // Copying them reads every byte.
  llvm::toHex(executable.module().buildId());
  llvm::toHex(executable.module().header());
  ask([&] { ThreadLocals(known.program, known.languages, executable); });
  known.languages.symbolNameAt(scope.position);
  if (!scope.function)
    return;
  ask([&] { frameAddressAt(*scope.image, scope.position, scene); });
  Function function;
  setDeclaration(function, scope.function);
  setLineAt(function, scope.machineFunction, scope.image->toFile(scope.position));
  prologueEnd(scope.machineFunction);
}

void tryDamage(Input &input, const Subject &subject, bool scansHeap) {
  size_t chosen = input.ConsumeIntegralInRange<size_t>(0, subject.names.size());
  const Entries &entries = subject.roots[chosen];
  int command = input.ConsumeIntegralInRange(0, 2);
  DamagedCopy copy(subject.file->getBuffer());
  // One kind of damage to an input, or what makes the file unreadable would hide all the rest.
  int kind = input.ConsumeIntegralInRange(subject.infoOffset == 0 ? 2 : 0, 3);
  const Part &part = pick(input, subject.parts);
  for (int left = 1 << input.ConsumeIntegralInRange(0, 5); left > 0 && input.remaining_bytes() > 0;
       --left)
    if (kind == 0 && !entries.references.empty())
      copy.redirect(input, entries);
    else
      copy.damage(input, kind == 1 ? pick(input, entries.numbers) : part);
  subject.scene.standIn = copy.save();
  // Damage to one variable's entries is read through that one. Any other needs a wider look.
  constexpr size_t mostNames = 6;
  llvm::ArrayRef names(subject.names);
  ask([&] {
    lookAtFrame(subject.scene, names.drop_front(chosen - (chosen > 0)).take_front(mostNames));
  });
  if (scansHeap)
    scanHeap(subject.scene, command, 0);
}

} // namespace

Target damagedFiles(const std::string &folder) {
  static std::vector<std::unique_ptr<Scene>> scenes;
  size_t firstHeap = 0;
  for (const char *group : {"swift", "cxx", "blocks", "files", "heap"}) {
    firstHeap = scenes.size();
    std::ranges::move(Scene::loadAll(folder + "/" + group), std::back_inserter(scenes));
  }
  static std::map<size_t, Subject> subjects;
  return [firstHeap](Input &input) {
    auto index = input.ConsumeIntegralInRange<size_t>(0, scenes.size() - 1);
    const Subject &subject = subjects.try_emplace(index, *scenes[index]).first->second;
    if (!subject.roots.empty())
      tryDamage(input, subject, index >= firstHeap);
  };
}

} // namespace closure::fuzz
