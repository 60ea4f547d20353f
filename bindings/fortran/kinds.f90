! The calls that are written once for several kinds of integers and reals.
module halosparse_vectors_real64
    use, intrinsic :: iso_c_binding, only: real_kind => c_double
    include "vectors.fi"
end module

module halosparse_vectors_real32
    use, intrinsic :: iso_c_binding, only: real_kind => c_float
    include "vectors.fi"
end module

module halosparse_entries_int32_real64
    use, intrinsic :: iso_c_binding, only: index_kind => c_int32_t, real_kind => c_double
    include "entries.fi"
end module

module halosparse_entries_int32_real32
    use, intrinsic :: iso_c_binding, only: index_kind => c_int32_t, real_kind => c_float
    include "entries.fi"
end module

module halosparse_entries_int64_real64
    use, intrinsic :: iso_c_binding, only: index_kind => c_int64_t, real_kind => c_double
    include "entries.fi"
end module

module halosparse_entries_int64_real32
    use, intrinsic :: iso_c_binding, only: index_kind => c_int64_t, real_kind => c_float
    include "entries.fi"
end module
