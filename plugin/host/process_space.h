// A process, as the heap commands see it.
#pragma once

#include "heap/address_space.h"
#include "host/progress.h"
#include "host/roots.h"

namespace closure {

class ProcessSpace final : public heap::AddressSpace {
public:
  explicit ProcessSpace(Debuggee &debuggee);

  std::vector<heap::Mapping> mappings() override;
  std::vector<AddressRange> images() override;
  std::vector<heap::ThreadState> threads() override;
  std::span<const AddressRange> endedStacks() override { return debuggee.endedStacks(); }
  Memory &memory() override { return debuggee.memory; }
  size_t readBulk(Address address, std::span<uint8_t> buffer) override {
    return debuggee.uncached.readBulk(address, buffer);
  }
  bool allowsThreads() override { return debuggee.uncached.isLocal(); }
  std::vector<Language *> languages() override { return readers; }
  std::vector<heap::RootVariable> frameVariables() override { return roots.frameVariables(); }
  std::optional<heap::RootVariable> globalAt(Address address, bool pointsOutOfFiles) override {
    return roots.globalAt(address, pointsOutOfFiles);
  }
  std::vector<heap::RootRegister> registers() override { return roots.registers(); }
  heap::Root rootAt(Address address) override { return roots.nameOf(address); }
  std::vector<std::string> gaps() override;
  void progress(const char *task, uint64_t done, uint64_t total) override {
    meter.show(task, done, total);
  }

private:
  Debuggee &debuggee;
  std::vector<Language *> readers;
  std::vector<std::string> unreadLanguages;
  Roots roots;
  Progress meter;
};

} // namespace closure
