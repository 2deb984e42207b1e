#include "host/thread_locals.h"

#include "debuginfo/die.h"
#include "host/loader_list.h"

#include <map>

namespace closure {
namespace {

/// No program has so much thread-local storage beside a thread's control block.
constexpr uint64_t farthestBlock = uint64_t{1} << 32;

/// glibc publishes, for debuggers, where its private part of a `link_map` has that distance.
std::optional<uint64_t> distanceField(Program &program) {
  struct Field {
    uint32_t bits;
    uint32_t count;
    uint32_t offset;
  };
  for (Image &image : program.images()) {
    bool mayTell = image.name.starts_with("libc.so") || image.name.starts_with("libpthread");
    if (!mayTell || !image.isUsable())
      continue;
    if (auto symbol = image.module().symbols().named("_thread_db_link_map_l_tls_offset"))
      if (auto field = program.constant<Field>(image.toProcess(symbol->address));
          field.bits == 8 * wordSize)
        return field.offset;
  }
  return std::nullopt;
}

/// It is zero or negative for a library whose blocks are allocated when they are first used.
std::optional<uint64_t> distanceOf(Program &program, Image &library) {
  if (std::optional<uint64_t> field = distanceField(program))
    for (const LoadedFile &file : loadedFiles(*program.images().begin(), program.memory))
      if (library.range.contains(file.record.dynamicSection))
        return program.memory.tryRead<uint64_t>(file.address + *field);
  return std::nullopt;
}

} // namespace

ThreadLocals::ThreadLocals(Program &program, Languages &languages, Image &image)
    : memory(program.memory), isExecutable(&image == &*program.images().begin()) {
  if (image.section(".tbss").size() == 0 && image.section(".tdata").size() == 0)
    return;
  std::multimap<uint64_t, Symbol> symbols;
  for (const Symbol &symbol : image.module().symbols().threadLocals())
    symbols.emplace(static_cast<uint64_t>(symbol.address), symbol);
  auto add = [&](Die die, uint64_t offset) {
    // A variable that the linker has dropped is described still, at offset zero.
    auto [first, last] = symbols.equal_range(offset);
    auto own = std::find_if(first, last, [&](const auto &entry) {
      return linkageNameOf(die).empty() ? entry.second.name.contains(nameOf(die))
                                        : entry.second.name.split('.').first == linkageNameOf(die);
    });
    SourceLanguage *language = languages.readerOf(die);
    if (own == last || !language || offset > farthestBlock)
      return false;
    Slot slot = language->variable(Scope(program, image), die);
    if (!slot.type || slot.type->extent().size != own->second.size)
      return false;
    std::vector<std::string> names = own->second.name.starts_with("_ZZ")
                                         ? std::vector<std::string>()
                                         : language->qualifiersOf(die);
    names.push_back(slot.name);
    variables.push_back({llvm::join(names, "::"), slot.type, offset});
    size = std::max(size, offset + own->second.size);
    symbols.erase(own);
    return true;
  };
  image.module().debugInfo().fixedVariables().forEachThreadLocal(
      [&](Die die, uint64_t offset) { attempt([&] { return add(die, offset); }); },
      [&] { return symbols.empty(); });
  if (!isExecutable && !variables.empty())
    distance = distanceOf(program, image);
}

std::optional<Address> ThreadLocals::blockOf(Address threadPointer) const {
  // A control block starts with its own address, and then that of its table of blocks. In glibc an
  // entry of that has two words, and the executable's is number one.
  if (memory.tryRead<Address>(threadPointer) != threadPointer)
    return std::nullopt;
  if (!isExecutable)
    return distance ? std::optional(threadPointer - *distance) : std::nullopt;
  return attempt(
      [&] { return memory.word(memory.word(threadPointer + wordSize) + (2 * wordSize)); });
}

std::vector<Slot> ThreadLocals::of(Address threadPointer) const {
  std::optional<Address> block = blockOf(threadPointer);
  std::vector<Slot> slots;
  if (block && threadPointer - *block >= size && threadPointer - *block <= farthestBlock)
    for (const Variable &variable : variables)
      slots.push_back({variable.name, variable.type, Place::at(*block + variable.offset)});
  return slots;
}

} // namespace closure
