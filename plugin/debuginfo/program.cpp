#include "debuginfo/program.h"

#include "core/x86_64.h"

namespace closure {

bool Image::isUsable() {
  if (!opened && failure.empty()) {
    try {
      opened = open();
    } catch (const Error &error) {
      failure = error.what();
    }
  }
  return opened != nullptr;
}

Module &Image::module() {
  if (!isUsable())
    throw Error(failure);
  return *opened;
}

AddressRange Image::section(llvm::StringRef sectionName) {
  std::optional<Module::Section> found = isUsable() ? opened->section(sectionName) : std::nullopt;
  if (!found)
    return {};
  Address begin = toProcess(found->address);
  return {begin, begin + std::min(found->size, range.size())};
}

Program::Program(Memory &memory, std::vector<std::unique_ptr<Image>> images)
    : memory(memory), loaded(std::move(images)) {
  for (const auto &image : loaded)
    byAddress.push_back(image.get());
  std::ranges::sort(byAddress, {}, [](Image *image) { return image->range.begin; });
}

Image *Program::imageAt(Address address) const {
  auto after = std::ranges::upper_bound(byAddress, address, {},
                                        [](Image *image) { return image->range.begin; });
  return after != byAddress.begin() && after[-1]->range.contains(address) ? after[-1] : nullptr;
}

llvm::ArrayRef<uint8_t> Program::constantsAt(Address address) const {
  Image *image = imageAt(address);
  return image ? image->module().constantsAt(image->toFile(address)) : llvm::ArrayRef<uint8_t>();
}

llvm::StringRef Program::constantString(Address address) const {
  llvm::StringRef bytes = llvm::toStringRef(constantsAt(address));
  return bytes.take_front(bytes.find('\0'));
}

llvm::ArrayRef<uint8_t> Program::codeOf(Address entry) const {
  Image *image = imageAt(entry);
  std::vector<Symbol> symbols = image ? image->symbolsAt(entry) : std::vector<Symbol>();
  return constantsAt(entry).take_front(symbols.empty() ? 0 : symbols[0].size);
}

bool Program::isCode(Address address) const {
  Image *image = imageAt(address);
  return image && image->module().isCode(image->toFile(address));
}

Storage Program::storageOf(Address address) const {
  if (imageAt(address))
    return Storage::Static;
  return memory.isOnStack(address) ? Storage::Stack : Storage::Heap;
}

Address Program::throughStub(Address address) const {
  Image *image = imageAt(address);
  if (!image || !isCode(address) || image->section(".text").contains(address))
    return address;
  std::optional<Address> slot = abi::stubSlot(constantsAt(address), address);
  return slot ? memory.tryRead<Address>(*slot).value_or(address) : address;
}

std::optional<Address> Program::calleeBefore(Address returnAddress) const {
  Address call = returnAddress - abi::directCallSize;
  std::optional<Address> target = abi::directCallTarget(constantsAt(call), call);
  if (!target || !isCode(*target))
    return std::nullopt;
  return throughStub(*target);
}

} // namespace closure
