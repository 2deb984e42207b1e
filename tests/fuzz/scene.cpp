#include "scene.h"

#include "blocks/language.h"
#include "cxx/language.h"
#include "swift/language.h"

#include <filesystem>

namespace closure::fuzz {
namespace {

namespace fs = std::filesystem;

uint64_t numberIn(const llvm::json::Value &record, llvm::StringRef key) {
  return record.getAsObject()->get(key)->getAsUINT64().value();
}

std::string textIn(const llvm::json::Value &record, llvm::StringRef key) {
  return record.getAsObject()->getString(key).value().str();
}

const llvm::json::Array &listIn(const llvm::json::Value &record, llvm::StringRef key) {
  return *record.getAsObject()->getArray(key);
}

/// The indexes of an undamaged file may outlive an input.
std::shared_ptr<Module> moduleAt(const std::string &path) {
  static std::map<std::string, std::shared_ptr<Module>> modules;
  std::shared_ptr<Module> &module = modules[path];
  if (!module)
    module = std::make_shared<Module>(path, "");
  return module;
}

} // namespace

std::unique_ptr<llvm::MemoryBuffer> mapFile(const std::string &path) {
  return llvm::cantFail(llvm::errorOrToExpected(
      llvm::MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false)));
}

std::vector<std::unique_ptr<Scene>> Scene::loadAll(const std::string &folder) {
  std::vector<std::unique_ptr<Scene>> scenes;
  for (const fs::path &program : std::set<fs::path>(fs::directory_iterator(folder), {})) {
    llvm::json::Value stops =
        llvm::cantFail(llvm::json::parse(mapFile(program / "stops.json")->getBuffer()));
    for (const llvm::json::Value &stop : *stops.getAsArray()) {
      Scene &scene = *scenes.emplace_back(std::make_unique<Scene>());
      for (const llvm::json::Value &region : listIn(stop, "regions")) {
        auto bytes = mapFile(program / textIn(region, "file"));
        Address begin = numberIn(region, "begin");
        scene.regions.push_back({{begin, begin + bytes->getBufferSize()},
                                 region.getAsObject()->getBoolean("writable").value(),
                                 std::move(bytes)});
      }
      for (const llvm::json::Value &image : listIn(stop, "images"))
        scene.files.push_back({textIn(image, "path"),
                               {numberIn(image, "begin"), numberIn(image, "end")},
                               numberIn(image, "bias")});
      for (const llvm::json::Value &word : listIn(stop, "registers"))
        scene.registers.push_back(word.getAsUINT64().value());
      scene.frameAddress = numberIn(stop, "cfa");
    }
  }
  return scenes;
}

const Scene::Region *Scene::regionAt(Address address) const {
  auto found =
      llvm::partition_point(regions, [&](const Region &each) { return each.range.end <= address; });
  return found != regions.end() && found->range.contains(address) ? &*found : nullptr;
}

size_t Scene::readSome(Address address, std::span<uint8_t> buffer) {
  Address end = address;
  for (const Region *region; end - address < buffer.size() && (region = regionAt(end));) {
    size_t count = std::min(buffer.size() - (end - address), region->range.end - end);
    std::memcpy(&buffer[end - address],
                region->bytes->getBufferStart() + (end - region->range.begin), count);
    end += count;
  }
  Address first = address / wordSize * wordSize;
  for (auto patch = patches.lower_bound(first); patch != patches.end() && patch->first < end;
       ++patch)
    for (Address at = std::max(address, patch->first); at < std::min(end, patch->first + wordSize);
         ++at)
      buffer[at - address] = bytesOf(patch->second)[at - patch->first];
  for (Address word = first; readWords && end > address && word < end; word += wordSize)
    readWords->insert(word);
  return end - address;
}

bool Scene::isOnStack(Address address) { return regionAt(address) == regionAt(frameAddress); }

bool Scene::readRegister(Register reg, std::span<uint8_t> buffer) {
  auto number = static_cast<size_t>(reg);
  if (number >= registers.size() || buffer.size() > wordSize)
    return false;
  std::memcpy(buffer.data(), &registers[number], buffer.size());
  return true;
}

std::vector<std::unique_ptr<Image>> Scene::images() const {
  std::vector<std::unique_ptr<Image>> result;
  result.reserve(files.size());
  for (const File &file : files)
    result.push_back(std::make_unique<Image>(
        file.path.substr(file.path.rfind('/') + 1), file.range, file.bias, [this, &file] {
          return standIn.empty() || &file != files.data() ? moduleAt(file.path)
                                                          : std::make_shared<Module>(standIn, "");
        }));
  return result;
}

std::vector<Address> Scene::wordsReadBy(llvm::function_ref<void()> look) {
  std::set<Address> words;
  patches.clear();
  readWords = &words;
  look();
  readWords = nullptr;
  llvm::append_range(known, words);
  return {words.begin(), words.end()};
}

void Scene::damage(Input &input, llvm::ArrayRef<Address> victims) {
  constexpr std::array<uint64_t, 6> extremes{0, 1, INT32_MAX, UINT32_MAX, INT64_MAX, UINT64_MAX};
  patches.clear();
  while (input.remaining_bytes() > 0) {
    Address victim = pick(input, victims);
    uint64_t raw = Memory::word(victim);
    switch (input.ConsumeIntegralInRange(0, 7)) {
    case 0: raw = pick(input, extremes); break;
    case 1: raw ^= uint64_t{1} << input.ConsumeIntegralInRange(0, 63); break;
    case 2: raw += input.ConsumeIntegral<int8_t>(); break;
    case 3: raw = input.ConsumeIntegral<uint64_t>(); break;
    case 4: raw = Memory::word(pick(input, victims)); break;
    case 5: raw = pick(input, victims); break;
    case 6: raw = Memory::word(pick(input, known)); break;
    default: raw = pick(input, known);
    }
    patches[victim] = raw;
  }
}

Knowledge::Knowledge(Scene &scene)
    : program(scene, scene.images()), languages(program), cxx(program, languages, *this),
      scope(program, scene) {
  languages.add(swift::makeLanguage(program, languages, [] { return std::string(); }));
  languages.add(blocks::makeLanguage(cxx));
  languages.add(cxx::makeLanguage(cxx));
}

} // namespace closure::fuzz
