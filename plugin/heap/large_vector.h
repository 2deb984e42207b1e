// Tables with an entry for each allocation or pointer. With small pages, the faults of first
// touching them would cost a third of a scan.
#pragma once

#include <sys/mman.h>

#include <new>
#include <thread>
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

  /// A fresh mapping is zero already, so `resize` touches nothing. Items that start as zero must
  /// therefore never be removed and added again.
  static void construct(Item *) {}

  bool operator==(const LargeAllocator &) const = default;
};

template <class Item> using LargeVector = std::vector<Item, LargeAllocator<Item>>;

/// Has the kernel clear the pages of a table on another core, just ahead of their first use.
template <class Item> std::jthread prepare(LargeVector<Item> &table, size_t count) {
  static constexpr size_t step = 2 << 20;
  size_t size = count * sizeof(Item);
  if (size < 2 * step)
    return {};
  return std::jthread(
      [start = reinterpret_cast<char *>(table.data()), size](const std::stop_token &stop) {
        for (size_t done = step; done < size && !stop.stop_requested(); done += step)
          madvise(start + done, std::min(step, size - done), MADV_POPULATE_WRITE);
      });
}

} // namespace closure::heap
