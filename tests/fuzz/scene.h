// A real program at one of its stops, as capture.py saved it, with the fuzzer's bytes as damage.
#pragma once

#include "targets.h"

#include "cxx/runtime.h"

#include <llvm/Support/MemoryBuffer.h>

#include <set>

namespace closure::fuzz {

class Scene final : public Memory, public Frame {
public:
  struct Region {
    AddressRange range;
    bool isWritable;
    std::unique_ptr<llvm::MemoryBuffer> bytes;
  };

  /// Every stop of every program under `folder`.
  static std::vector<std::unique_ptr<Scene>> loadAll(const std::string &folder);

  size_t readSome(Address address, std::span<uint8_t> buffer) override;
  bool isOnStack(Address address) override;

  bool readRegister(Register reg, std::span<uint8_t> buffer) override;
  Address canonicalFrameAddress() override { return frameAddress; }
  bool isInnermost() override { return true; }
  unsigned inlineDepth() override { return 0; }

  std::vector<std::unique_ptr<Image>> images() const;
  const std::string &executable() const { return files[0].path; }

  /// The addresses of the words that `look` reads from undamaged memory. They join `known`.
  std::vector<Address> wordsReadBy(llvm::function_ref<void()> look);

  /// Undoes earlier damage, and uses up `input` in overwriting some of `victims`.
  void damage(Input &input, llvm::ArrayRef<Address> victims);

  std::vector<Region> regions;
  /// Words that mean something. Their addresses and contents make the most plausible damage.
  std::vector<Address> known;
  /// A file that is read in place of the executable, or empty.
  std::string standIn;

private:
  struct File {
    std::string path;
    AddressRange range;
    uint64_t bias;
  };

  const Region *regionAt(Address address) const;

  std::vector<File> files;
  std::vector<uint64_t> registers;
  Address frameAddress = 0;
  std::map<Address, uint64_t> patches;
  std::set<Address> *readWords = nullptr;
};

/// What the plugin knows of a scene. Each input gets a new one, so that a finding repeats, and so
/// that no type is remembered from before the damage.
struct Knowledge final : private cxx::Formatters {
  explicit Knowledge(Scene &scene);

  Program program;
  Languages languages;
  cxx::Runtime cxx;
  Scope scope;

private:
  std::string summary(const Request &) override { return ""; }
};

std::unique_ptr<llvm::MemoryBuffer> mapFile(const std::string &path);

/// Decodes a value, and requires each way of showing it to be sound.
void look(const Slot &slot, Scene &scene);

/// The same for `cycles`, `list`, `check` or `why`, numbered from zero. `why` asks about `goal`.
void scanHeap(Scene &scene, int command, Address goal);

/// One of `items`, which must not be empty.
template <class Items> auto &pick(Input &input, Items &items) {
  return items[input.ConsumeIntegralInRange<size_t>(0, items.size() - 1)];
}

} // namespace closure::fuzz
