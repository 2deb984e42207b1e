// Runs the heap commands over a real heap after damaging its objects and its allocator's records.
#include "scene.h"

#include "heap/census.h"
#include "heap/checks.h"
#include "heap/cycles.h"
#include "heap/glibc.h"
#include "heap/why.h"
#include "render/dot.h"
#include "render/heap_json.h"
#include "render/heap_text.h"

namespace closure::fuzz {
namespace {

/// The roots are the innermost frame and the executable's globals.
class SceneSpace final : public heap::AddressSpace {
public:
  explicit SceneSpace(Scene &scene) : scene(scene), known(scene) {
    for (Language &language : known.languages.each())
      language.prepareForHeap();
  }

  std::vector<heap::Mapping> mappings() override {
    std::vector<heap::Mapping> result;
    for (const Scene::Region &region : scene.regions) {
      Image *image = known.program.imageAt(region.range.begin);
      // The data of other libraries would be most of a scan's time.
      if (region.isWritable &&
          (!image || image == known.scope.image || image->name.starts_with("libc.so")))
        result.push_back({region.range, image != nullptr});
    }
    return result;
  }

  std::vector<AddressRange> images() override {
    std::vector<AddressRange> ranges;
    for (Image &image : known.program.images())
      ranges.push_back(image.range);
    std::ranges::sort(ranges, {}, &AddressRange::begin);
    return ranges;
  }

  std::vector<Language *> languages() override {
    auto each = llvm::make_pointer_range(known.languages.each());
    return {each.begin(), each.end()};
  }

  std::vector<heap::RootVariable> frameVariables() override {
    std::vector<heap::RootVariable> variables;
    for (const Slot &slot : known.languages.variables(known.scope))
      if (slot.type && slot.unavailable.empty())
        variables.push_back({{"stack", slot.name}, slot});
    return variables;
  }

  std::optional<heap::RootVariable> globalAt(Address address, bool) override {
    Image &image = *known.scope.image;
    std::optional<Symbol> symbol = image.range.contains(address) && !lastSymbol.contains(address)
                                       ? image.module().symbols().containing(image.toFile(address))
                                       : std::nullopt;
    if (!symbol)
      return std::nullopt;
    lastSymbol = {address, image.toProcess(symbol->address) + symbol->size};
    auto slot = attempt([&] {
      return known.languages.ask(
          [&](SourceLanguage &language) { return language.global(image, *symbol); });
    });
    if (!slot || !*slot)
      return std::nullopt;
    return heap::RootVariable{{"global", (*slot)->name}, **slot};
  }

  std::vector<heap::ThreadState> threads() override {
    return {{1, scene.Frame::word(abi::stackPointer)}};
  }
  Memory &memory() override { return scene; }
  size_t readBulk(Address address, std::span<uint8_t> buffer) override {
    return scene.readSome(address, buffer);
  }
  bool allowsThreads() override { return false; }
  std::vector<heap::RootRegister> registers() override { return {}; }
  heap::Root rootAt(Address address) override { return {"memory", hex(address)}; }
  std::vector<std::string> gaps() override { return {}; }
  void progress(const char *, uint64_t, uint64_t) override {}

private:
  Scene &scene;
  Knowledge known;
  AddressRange lastSymbol;
};

template <class Result> void requireShown(const Result &result) {
  requireRendered([&](Json &json) { renderHeap(json, result); },
                  [&](Lines &lines) { renderHeap(lines, result); });
  if constexpr (requires { renderDot(result); })
    requireHarmless(renderDot(result));
}

/// The words that are not zero, off the stack.
std::vector<Address> wordsInUse(Scene &scene) {
  std::vector<Address> words;
  for (const heap::Mapping &mapping : SceneSpace(scene).mappings())
    for (Address at = mapping.range.begin; at < mapping.range.end && !scene.isOnStack(at);
         at += wordSize)
      if (scene.Memory::word(at) != 0)
        words.push_back(at);
  return words;
}

} // namespace

void scanHeap(Scene &scene, int command, Address goal) {
  SceneSpace space(scene);
  auto fateOf = [&](Address address, const Closure &, llvm::StringRef) {
    return heap::looksFreed(scene, address) ? heap::Fate::Freed : heap::Fate::Alive;
  };
  switch (command) {
  case 0: return requireShown(heap::findCycles(space));
  case 1: return requireShown(heap::takeCensus(space, std::nullopt, 0));
  case 2: return requireShown(heap::findDeadCaptures(space, fateOf));
  default: return requireShown(heap::findHolders(space, {.address = goal}, 2));
  }
}

Target heapScans(const std::string &folder) {
  static auto scenes = Scene::loadAll(folder);
  for (const auto &scene : scenes) {
    scene->known = wordsInUse(*scene);
    SceneSpace space(*scene);
    require(!heap::findCycles(space).cycles.empty(), "each undamaged scene has a cycle");
  }

  return [](Input &input) {
    Scene &scene = *pick(input, scenes);
    int command = input.ConsumeIntegralInRange(0, 3);
    Address goal = pick(input, scene.known);
    scene.damage(input, scene.known);
    scanHeap(scene, command, goal);
  };
}

} // namespace closure::fuzz
