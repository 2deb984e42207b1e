#include "debuginfo/symbols.h"

#include <sched.h>

namespace closure {
namespace {

bool isDefinition(const llvm::object::ELF64LE::Sym &entry) {
  return !entry.isUndefined() &&
         (entry.getType() == llvm::ELF::STT_FUNC || entry.getType() == llvm::ELF::STT_OBJECT);
}

/// Linux often starts a thread on its parent's core, and leaves it there for milliseconds.
void leaveCore(int core) {
  cpu_set_t cores;
  if (core < 0 || sched_getaffinity(0, sizeof cores, &cores) != 0)
    return;
  CPU_CLR(core, &cores);
  sched_setaffinity(0, sizeof cores, &cores);
}

} // namespace

SymbolTable::SymbolTable(const llvm::object::ELF64LEObjectFile &file,
                         const llvm::object::ELF64LEObjectFile &debugFile) {
  if (!load(debugFile, llvm::ELF::SHT_SYMTAB) && !load(file, llvm::ELF::SHT_SYMTAB))
    load(file, llvm::ELF::SHT_DYNSYM);
  constexpr size_t worthAThread = 100'000;
  if (entries.size() < worthAThread)
    zones = std::async(std::launch::deferred, &SymbolTable::findZones, this);
  else
    zones = std::async(std::launch::async, [this, core = sched_getcpu()] {
      leaveCore(core);
      return findZones();
    });
}

std::vector<SymbolTable::Zone> SymbolTable::findZones() const {
  std::vector<Zone> found;
  for (size_t first = 0; first < entries.size(); first += Zone::length) {
    size_t own = found.size();
    llvm::ArrayRef<Entry> rest = entries.drop_front(first).take_front(Zone::length);
    while (!(rest = rest.drop_until(isDefinition)).empty()) {
      uint16_t section = rest[0].st_shndx;
      auto zone = std::ranges::find(found.begin() + own, found.end(), section, &Zone::section);
      if (zone == found.end())
        zone = found.insert(zone, {first, section});
      // Neighbours are mostly in one section, and their bounds can then stay in registers.
      uint64_t lowest = zone->lowest;
      uint64_t highest = zone->highest;
      for (; !rest.empty() && rest[0].st_shndx == section && isDefinition(rest[0]);
           rest = rest.drop_front()) {
        lowest = std::min<uint64_t>(lowest, rest[0].st_value);
        highest = std::max<uint64_t>(highest, rest[0].st_value);
      }
      *zone = {first, section, lowest, highest};
    }
  }
  return found;
}

bool SymbolTable::load(const llvm::object::ELF64LEObjectFile &file, unsigned sectionType) {
  const auto &elf = file.getELFFile();
  for (const auto &section : orEmpty(elf.sections())) {
    if (section.sh_type != sectionType)
      continue;
    entries = orEmpty(elf.symbols(&section));
    names = orEmpty(elf.getStringTableForSymtab(section));
    locals = std::min<size_t>(section.sh_info, entries.size());
    return !entries.empty();
  }
  return false;
}

Symbol SymbolTable::symbolOf(const Entry &entry) const {
  // LLVM has checked that the table of names ends in a NUL.
  llvm::StringRef name = entry.st_name < names.size() ? names.data() + entry.st_name : "";
  return {name, FileAddress{static_cast<uint64_t>(entry.st_value)}, entry.st_size};
}

std::vector<const SymbolTable::Entry *> SymbolTable::nearest(FileAddress address) {
  // Sorting costs as much as some dozens of scans, and most commands ask a few times only.
  constexpr unsigned scansBeforeSorting = 48;
  auto wanted = static_cast<uint64_t>(address);
  auto addressOf = [](const Entry *entry) -> uint64_t { return entry->st_value; };
  std::vector<const Entry *> found;
  if (scanned < scansBeforeSorting * entries.size()) {
    uint64_t best = 0;
    for (const Zone &zone : zones.get())
      best = zone.highest <= wanted ? std::max(best, zone.highest) : best;
    for (const Zone &zone : zones.get()) {
      ++scanned;
      if (zone.lowest > wanted || zone.highest < best)
        continue;
      scanned += Zone::length;
      for (const Entry &entry : entries.drop_front(zone.first).take_front(Zone::length)) {
        if (entry.st_value - best > wanted - best || entry.st_shndx != zone.section ||
            !isDefinition(entry))
          continue;
        if (entry.st_value > best)
          found.clear();
        best = entry.st_value;
        found.push_back(&entry);
      }
    }
    return found;
  }
  if (sorted.empty()) {
    for (const Entry &entry : entries)
      if (isDefinition(entry))
        sorted.push_back(&entry);
    std::ranges::sort(sorted, {},
                      [&](const Entry *entry) { return std::pair(addressOf(entry), entry); });
  }
  auto end = std::ranges::upper_bound(sorted, wanted, {}, addressOf);
  if (end != sorted.begin())
    found.assign(std::ranges::lower_bound(sorted, addressOf(end[-1]), {}, addressOf), end);
  return found;
}

std::vector<Symbol> SymbolTable::at(FileAddress address) {
  std::vector<Symbol> symbols;
  for (const Entry *entry : nearest(address))
    if (Symbol symbol = symbolOf(*entry); symbol.address == address)
      symbols.push_back(symbol);
  return symbols;
}

std::optional<Symbol> SymbolTable::containing(FileAddress address) {
  for (const Entry *entry : nearest(address))
    if (static_cast<uint64_t>(address) - entry->st_value < entry->st_size)
      return symbolOf(*entry);
  return std::nullopt;
}

std::optional<Symbol> SymbolTable::named(llvm::StringRef name) const {
  std::optional<Symbol> found = exported(name);
  return found ? found : namedIn(entries.take_front(locals), name);
}

std::optional<Symbol> SymbolTable::exported(llvm::StringRef name) const {
  return namedIn(entries.drop_front(locals), name);
}

std::optional<Symbol> SymbolTable::namedIn(llvm::ArrayRef<Entry> some, llvm::StringRef name) const {
  for (const Entry &entry : some) {
    llvm::StringRef candidate = names.substr(entry.st_name, name.size() + 1);
    if (candidate.size() > name.size() && candidate.back() == '\0' && candidate.starts_with(name) &&
        isDefinition(entry))
      return symbolOf(entry);
  }
  return std::nullopt;
}

void SymbolTable::forEach(llvm::function_ref<void(const Symbol &)> visit) const {
  for (const Entry &entry : entries)
    if (isDefinition(entry))
      visit(symbolOf(entry));
}

std::vector<Symbol> SymbolTable::threadLocals() const {
  std::vector<Symbol> found;
  for (const Entry &entry : entries)
    if (entry.getType() == llvm::ELF::STT_TLS && !entry.isUndefined())
      found.push_back(symbolOf(entry));
  return found;
}

} // namespace closure
