#include "core/memory.h"

#include "core/error.h"

#include <algorithm>
#include <cstring>

namespace closure {

void Memory::readAll(Address address, std::span<uint8_t> buffer) {
  size_t count = readSome(address, buffer);
  if (count != buffer.size())
    fail("the memory at {0} is not mapped or cannot be read", hex(address + count));
}

std::string Memory::bytes(Address address, size_t size) {
  std::string text(size, '\0');
  readAll(address, {reinterpret_cast<uint8_t *>(text.data()), size});
  return text;
}

std::string Memory::cString(Address address, size_t limit) {
  std::string text;
  while (text.size() < limit) {
    Address next = address + text.size();
    // Stay within a page: the one after the string's end may not be mapped.
    std::string chunk = bytes(
        next, std::min(limit - text.size(), PageCache::pageSize - (next % PageCache::pageSize)));
    size_t end = chunk.find('\0');
    text.append(chunk, 0, end);
    if (end != std::string::npos)
      break;
  }
  return text;
}

size_t PageCache::readSome(Address address, std::span<uint8_t> buffer) {
  size_t done = 0;
  while (done < buffer.size() && address + done >= std::max(address, leastValidPointer)) {
    size_t offset = (address + done) % pageSize;
    const Page &page = pageAt(address + done - offset);
    // A minidump keeps a stack from just below its pointer, so the start of that page is missing.
    if (page.readable == 0 && source.isOnStack(address + done))
      return done + source.readSome(address + done, buffer.subspan(done));
    if (offset >= page.readable)
      break;
    size_t count = std::min(buffer.size() - done, page.readable - offset);
    std::memcpy(buffer.data() + done, page.bytes.data() + offset, count);
    done += count;
  }
  return done;
}

void PageCache::forget() {
  pages.clear();
  last = nullptr;
}

const PageCache::Page &PageCache::pageAt(Address start) {
  if (last && lastStart == start)
    return *last;
  auto found = pages.find(start);
  if (found == pages.end()) {
    if (pages.size() == maxPages)
      forget();
    auto page = std::make_unique_for_overwrite<Page>();
    page->readable = source.readSome(start, page->bytes);
    found = pages.emplace(start, std::move(page)).first;
  }
  lastStart = start;
  last = found->second.get();
  return *last;
}

} // namespace closure
