// Tables with an entry for each allocation or pointer. With small pages, the faults of first
// touching them would cost a third of a scan.
#pragma once

#include <sys/mman.h>

#include <new>
#include <vector>

namespace closure::heap {

/// Maps each request by itself and asks for huge pages. Room that is never touched costs nothing.
template <class Item> struct LargeAllocator {
  using value_type = Item;

  static Item *allocate(size_t count) {
    void *start = mmap(nullptr, count * sizeof(Item), PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED)
      throw std::bad_alloc();
    madvise(start, count * sizeof(Item), MADV_HUGEPAGE);
    return static_cast<Item *>(start);
  }

  static void deallocate(Item *start, size_t count) { munmap(start, count * sizeof(Item)); }

  bool operator==(const LargeAllocator &) const = default;
};

template <class Item> using LargeVector = std::vector<Item, LargeAllocator<Item>>;

} // namespace closure::heap
