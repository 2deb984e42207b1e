// Swift's LLDB makes an array's element from a copy of its first word, with no address and no
// parent. For a closure that loses the context. This finds the array again, by the identity of
// LLDB's own value, so the answer is never a look-alike.
#pragma once

#include <lldb/API/SBFrame.h>
#include <lldb/API/SBValue.h>

#include <optional>
#include <vector>

namespace closure {

class ArraySearch {
public:
  /// The array, among the variables of the element's frame, that has it as child number `index`.
  std::optional<lldb::SBValue> ownerOf(lldb::SBValue element, uint32_t index);

private:
  void startIn(const lldb::SBFrame &chosen);
  void visitNext();

  lldb::SBFrame frame;
  /// Breadth first. The search for one element goes on from where the last one ended.
  std::vector<lldb::SBValue> queue;
  size_t visited = 0;
  std::vector<lldb::SBValue> arrays;
};

} // namespace closure
