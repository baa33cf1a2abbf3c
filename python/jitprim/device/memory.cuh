// Reaches the operands, the state and the result of a generated operator.
namespace memory {

template <class T>
T& at(void* item, int offset) {
    return *reinterpret_cast<T*>(static_cast<char*>(item) + offset);
}

} // namespace memory
