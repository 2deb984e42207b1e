#include "core/memory.h"

#include "core/error.h"

#include <algorithm>
#include <cstring>

namespace closure {

void Memory::readAll(Address address, std::span<uint8_t> buffer) {
  size_t count = readSome(address, buffer);
  if (count != buffer.size())
    fail("the memory at {0} {1}", hex(address + count), whyUnreadable(address + count));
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
    std::span<const uint8_t> page = pageAt(address + done - offset);
    // A minidump keeps a stack from just below its pointer, so the start of that page is missing.
    if (page.empty() && source.isOnStack(address + done))
      return done + source.readSome(address + done, buffer.subspan(done));
    if (offset >= page.size())
      break;
    size_t count = std::min(buffer.size() - done, page.size() - offset);
    std::memcpy(buffer.data() + done, page.data() + offset, count);
    done += count;
  }
  return done;
}

void PageCache::forget() {
  pages.clear();
  filled = 0;
  nextInOrder = 0;
}

std::span<const uint8_t> PageCache::pageAt(Address start) {
  auto found = pages.find(start);
  if (found != pages.end())
    return found->second;
  readRun(start);
  return pages[start];
}

void PageCache::readRun(Address start) {
  size_t before = start == nextInOrder ? readInOrder : 0;
  size_t size = std::clamp<size_t>(before / 2, 1, longestRun) * pageSize;
  if (filled + size > maxPages * pageSize)
    forget();
  std::span<uint8_t> run(&room[filled], size);
  size_t readable = source.readSome(start, run);
  // Some sources give nothing of a read that they cannot finish.
  if (readable == 0 && size > pageSize)
    readable = source.readSome(start, run.first(pageSize));
  size_t done = 0;
  do {
    pages[start + done] = run.subspan(done, std::min(pageSize, readable - done));
    done += pageSize;
  } while (done + pageSize <= readable);
  filled += done;
  nextInOrder = start + done;
  readInOrder = before + (done / pageSize);
}

} // namespace closure
