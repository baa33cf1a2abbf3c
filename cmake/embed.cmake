# Writes OUTPUT, the definitions for src/jit/embedded.hpp, from the tree at ROOT. Run with `cmake -P`.

file(GLOB_RECURSE templates RELATIVE "${ROOT}/jit_templates" "${ROOT}/jit_templates/*.cuh")
foreach(template IN LISTS templates)
    file(READ "${ROOT}/jit_templates/${template}" text)
    string(APPEND names "    \"../${template}\",\n")
    string(APPEND texts "    R\"embedded(${text})embedded\",\n")
endforeach()

# The fingerprint errs towards too many files, which only makes a stored build compile once more. With too few, old
# kernels could run under new launch code.
file(GLOB_RECURSE interface "${ROOT}/jit_templates/*.cuh" "${ROOT}/src/algorithms/*pp" "${ROOT}/src/jit/*pp"
     "${ROOT}/src/runtime/*pp")
foreach(path IN LISTS interface)
    file(SHA256 "${path}" hash)
    string(APPEND hashes "${hash}")
endforeach()
string(SHA256 fingerprint "${hashes}")

file(WRITE "${OUTPUT}" "#include \"jit/embedded.hpp\"

namespace jitprim {

constexpr const char* names[] = {
${names}};

constexpr const char* texts[] = {
${texts}};

std::span<const char* const> template_names() { return names; }
std::span<const char* const> template_texts() { return texts; }
std::string_view kernel_interface_fingerprint() { return \"${fingerprint}\"; }

}
")
