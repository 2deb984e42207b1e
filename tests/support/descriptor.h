#pragma once

#include <unistd.h>

#include <utility>

namespace live {

/// Owns a file descriptor.
class Descriptor {
public:
  Descriptor() = default;
  explicit Descriptor(int number) : number(number) {}
  Descriptor(Descriptor &&other) noexcept : number(std::exchange(other.number, -1)) {}
  Descriptor &operator=(Descriptor &&other) noexcept {
    std::swap(number, other.number);
    return *this;
  }
  ~Descriptor() {
    if (isOpen())
      ::close(number);
  }

  int get() const { return number; }
  bool isOpen() const { return number >= 0; }

private:
  int number = -1;
};

} // namespace live
