# What `cmake --install` and CPack give. Nothing in it names the prefix, so an installed copy can be moved.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/jitprim")

# The toolkit's folder goes into the RUNPATH. If the toolkit is elsewhere, the loader goes on to its usual places.
set_target_properties(jitprim cccl.c.parallel-1.2 PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
set_target_properties(jitprim_headers PROPERTIES EXPORT_NAME headers)
install(TARGETS jitprim jitprim_headers cccl.c.parallel EXPORT jitprim INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(FILES "$<TARGET_FILE_DIR:jitprim>/libcccl.c.parallel.so" TYPE LIB)
install(TARGETS cccl.c.parallel-1.2 EXPORT jitprim LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}/cccl-1.2")

# In the checkout, include/jitprim/device is a link.
install(DIRECTORY include/ TYPE INCLUDE PATTERN device EXCLUDE)
install(DIRECTORY jit_templates/ DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/jitprim/device")
install(FILES LICENSE TYPE DOC)

install(EXPORT jitprim NAMESPACE jitprim:: FILE jitprim-targets.cmake DESTINATION "${package_dir}")
configure_file(cmake/jitprim-config.cmake.in package/jitprim-config.cmake @ONLY)
write_basic_package_version_file(package/jitprim-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/package/jitprim-config.cmake"
              "${PROJECT_BINARY_DIR}/package/jitprim-config-version.cmake" DESTINATION "${package_dir}")

file(RELATIVE_PATH includes_from_pc "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
foreach(module jitprim jitprim-cccl-1.2)
    configure_file(cmake/${module}.pc.in package/${module}.pc @ONLY)
    install(FILES "${PROJECT_BINARY_DIR}/package/${module}.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endforeach()

if(PROJECT_IS_TOP_LEVEL)
    set(CPACK_GENERATOR TGZ)
    set(CPACK_PACKAGE_FILE_NAME "jitprim-${PROJECT_VERSION}-cuda${CUDAToolkit_VERSION_MAJOR}-${CMAKE_SYSTEM_PROCESSOR}")
    set(CPACK_SOURCE_IGNORE_FILES /\\\\.git/ /build[^/]*/)
    include(CPack)
endif()
