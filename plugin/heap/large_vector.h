// Tables with an entry for each allocation or pointer. With small pages, the faults of first
// touching them would cost a third of a scan.
#pragma once

#include <llvm/Support/MathExtras.h>

#include <sys/mman.h>

#include <new>
#include <vector>

namespace closure::heap {

constexpr size_t hugePageSize = 2 << 20;

/// Maps each request by itself and asks for huge pages. Room that is never touched costs nothing.
template <class Item> struct LargeAllocator {
  using value_type = Item;

  /// The kernel aligns a mapping to huge pages only if it is a whole number of them.
  static size_t bytesFor(size_t count) {
    size_t bytes = count * sizeof(Item);
    return bytes < hugePageSize ? bytes : llvm::alignTo(bytes, hugePageSize);
  }

  static Item *allocate(size_t count) {
    void *start = mmap(nullptr, bytesFor(count), PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED)
      throw std::bad_alloc();
    madvise(start, bytesFor(count), MADV_HUGEPAGE);
    return static_cast<Item *>(start);
  }

  static void deallocate(Item *start, size_t count) { munmap(start, bytesFor(count)); }

  /// A fresh mapping is zero already, so `resize` touches nothing. Items that start as zero must
  /// therefore never be removed and added again.
  static void construct(Item *) {}

  bool operator==(const LargeAllocator &) const = default;
};

template <class Item> using LargeVector = std::vector<Item, LargeAllocator<Item>>;

/// The huge page of a table that will be needed next, once half of the one before it is filled.
class PageAhead {
public:
  /// The table has just been filled from item `before` to item `now`.
  template <class Item> PageAhead(LargeVector<Item> &table, size_t before, size_t now) {
    auto nearestPage = [](size_t count) {
      return llvm::divideNearest(count * sizeof(Item), hugePageSize) * hugePageSize;
    };
    if (nearestPage(now) != nearestPage(before) &&
        nearestPage(now) < table.capacity() * sizeof(Item))
      start = reinterpret_cast<char *>(table.data()) + nearestPage(now);
  }

  /// Has the kernel clear it now, which can take milliseconds.
  void prepare() const {
    if (start)
      madvise(start, 1, MADV_POPULATE_WRITE);
  }

private:
  char *start = nullptr;
};

} // namespace closure::heap
