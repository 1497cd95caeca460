# What MSVC says where clang gives some diagnostic. The first entry that fits is used.
#
#   flag             clang's warning, without `-W`
#   message          a regular expression that is searched for in clang's message
#   note             one that is searched for in its notes
#   at               one that must match the source at the diagnostic's column
#   line             one that must match the source line from its start
#   before           one that must match the code that ends at the diagnostic's column
#   outside-classes  the place must not be in the body of a class
#   windows-only     the place must be one that other systems may not compile
#   needs, unless    words of which all must hold, and of which none may: a switch of `cl`, an architecture, `c` for a
#                    source in C, `c++23`, one of `sdk-headers` that was read, `before-2019` and `before-2022` for the
#                    oldest release of Visual Studio. `permissive` is on before C++20 by default
#   says             replaces clang's message

# `level` is the lowest `/W` that shows it. `also` has codes that MSVC may use in its place: turning off any of them
# hides the warning. One that is not `sure` stays a warning under `/WX`.
warnings:
  - flag: implicit-float-conversion
    message: "^implicit conversion loses.*'(?:const )?double'\\)? to .*'(?:const )?float'\\)?$"
    at: "-?[\\d.]+(?:[eE][-+]?\\d+)?\\s*[,;)}]"
    code: C4305
    level: 1
    help: Add the suffix `f` to the number.
  - flag: implicit-float-conversion
    message: "^implicit conversion loses.*'(?:const )?double'\\)? to .*'(?:const )?float'\\)?$"
    code: C4244
    also: [4305]
    level: 3
    help: &cast Write a `static_cast` if the loss is intended.
  - {flag: float-conversion, message: "^(?!.* to .*\\b_?[bB]ool')", code: C4244, level: 2, help: *cast}
  - {flag: literal-conversion, message: "^(?!.* to .*\\b_?[bB]ool')", code: C4244, level: 2, help: *cast}
  - {flag: shorten-64-to-32, message: ": '[^']*(?<![a-z])size_t(?:ype)?'", code: C4267, level: 3, help: *cast}
  - {flag: shorten-64-to-32, message: "unsigned long long'\\)? to", code: C4244, also: [4267], level: 3, help: *cast}
  - {flag: shorten-64-to-32, code: C4244, level: 3, help: *cast}
  - {flag: c++11-narrowing, message: "^non-constant", code: C4838, also: [4244, 4267], level: 1, help: *cast}
  - {flag: pointer-to-int-cast, message: &long "type '(?:unsigned )?(?:long|int)'", code: C4311, also: [4302], level: 1, help: &pointer Cast it to `uintptr_t`.}
  - {flag: void-pointer-to-int-cast, message: *long, code: C4311, also: [4302], level: 1, help: *pointer}
  - {flag: shift-count-overflow, code: C4293, level: 1, help: "`long` has 32 bits on Windows. Shift a `uint64_t`."}
  - {flag: unreachable-code-return, code: C4702, level: 4, help: "Remove it, or put it under the `#else`."}
  - {flag: unreachable-code-loop-increment, code: C4702, level: 4, help: "Write `if` in place of the loop."}
  - flag: unused-variable
    line: &scalar >-
      \s+(?:const\s+)?(?:(?:std::)?(?:u?int\d+_t|s?size_t|ptrdiff_t)\b|(?:unsigned|int|long|short|char|bool|float|double)\b|(?!static\b)[\w:<>]+\s*[*&])[^\[=]*=
    code: C4189
    level: 4
    help: &unused Remove it, or mark it `[[maybe_unused]]`.
  - flag: unused-variable
    line: "\\s+(?:(?:std::)?(?:u?int\\d+_t|s?size_t)|unsigned|int|long|short|char|bool|float|double)\\b[^=({]*;"
    code: C4101
    level: 3
    help: *unused
  # MSVC is silent on some variables of class type.
  - {flag: unused-variable, line: "\\s+(?!static\\b)[^\\[=]*=", code: C4189, level: 4, sure: false, help: *unused}
  - {flag: return-type, message: "does not return a value", code: C4715, also: [4716], level: 1, help: Return or throw at its end.}
  - {flag: conditional-uninitialized, code: C4701, also: [4703], level: 4, help: Give it an initial value.}
  - {message: "^function-like macro '__has_\\w+' is not defined", code: C4067, level: 1, help: Test it with `#ifdef` in an outer `#if`.}

# Extensions that clang accepts, and MSVC refuses.
extensions:
  - {flag: vla-cxx-extension, code: C2131, says: &vla MSVC has no variable-length arrays, help: &vector "Use `std::vector`, or a constant size."}
  - {flag: vla-extension, code: C2131, says: *vla, help: *vector}
  - {flag: vla, code: C2057, says: *vla, help: "Allocate it, or use a macro or an enumerator as its size."}
  - {flag: c++20-designator, code: C7555, help: "Assign the members one by one, or compile with `/std:c++20`."}
  - {flag: c99-designator, message: "array designators|nested designators|mixture of", code: C7562}
  - {flag: reorder-init-list, code: C7560, help: Write them in the order of their declaration.}
  - {flag: c99-extensions, message: compound literals, code: C4576, help: "Write `Type{...}`, without the parentheses."}
  - {flag: gnu-statement-expression, code: C2059, says: &block "MSVC has no statement expressions, `({ ... })`", help: Use a function or a lambda.}
  - {flag: gnu-statement-expression-from-macro-expansion, code: C2059, says: *block, help: Use a function or a lambda.}
  - {flag: gnu-case-range, code: C2143, help: List each case.}
  - {flag: c2y-extensions, message: case ranges, code: C2143, help: List each case.}
  - {flag: gnu-conditional-omitted-operand, code: C2059}
  - {flag: gnu-label-as-value, code: C2059}
  - {flag: gnu-pointer-arith, message: "to void", code: C2036, help: "Cast the pointer to `char *`."}
  - {flag: zero-length-array, line: ".*\\]\\s*=\\s*\\{\\s*\\}", code: C2466, says: an array has no elements, help: "Use `std::array`, or give it one element."}
  - {flag: zero-length-array, line: "(?!\\s*extern\\b)", outside-classes: true, code: C2466, says: an array has no elements, help: "Use `std::array`, or give it one element."}
  - {flag: excess-initializers, message: "^excess elements in (?!char)", code: C2078, help: &lanes "A vector type is a union to MSVC: load its numbers from an array."}
  - {flag: variadic-macros, message: "^named variadic", code: C2010, help: "Write `...` and `__VA_ARGS__`."}
  - {flag: c23-extensions, message: "^use of an empty initializer", needs: before-2022, code: C2059, says: "C has no empty initializer, `{}`,", help: "Write `{0}`."}
  - flag: c++11-narrowing
    message: "^non-constant"
    before: "\\bvector<\\s*(?:std::)?[\\w ]+>\\s*\\w*\\s*[=(]?\\s*\\{[^{};]*"
    code: C2398
    help: Write a `static_cast`.
  - {flag: gnu-empty-struct, message: "^empty", code: C2016, help: Give it a member.}
  - {flag: embedded-directive, code: C2121, unless: "Zc:preprocessor", says: "a directive is inside the arguments of a macro", help: Move it around the whole call.}
  - {flag: "#warnings", code: C1021, unless: "c++23", says: "MSVC has no `#warning`", help: "Use `#pragma message`."}
  - {flag: writable-strings, code: C2440, needs: "Zc:strictStrings", help: "Use `const char *`."}
  - flag: c++17-extensions
    message: "^(?:decomposition decl|structured binding decl|nested namespace def|inline variables|pack fold|'(?:if|switch)' init)"
    code: C2429
    help: Compile with `/std:c++17`.
  - {flag: c++20-extensions, message: "^(?:explicit template parameter list for lambdas|default member initializer for bit-field|range-based for loop init)", code: C7563, help: "Compile with `/std:c++20`."}

# Errors that come from a difference which compiler.yaml makes on purpose.
differences:
  - &vector-operator
    message: "^(?:invalid operands to binary|invalid argument type).*'(?:const )?(?:__m\\d|\\w+\\dx\\d+_t')"
    code: C2676
    help: A vector type is a union to MSVC, and has no operators. Call an intrinsic.
  - {<<: *vector-operator, message: "^type '(?:const )?(?:__m\\d\\w+|\\w+\\dx\\d+_t)'.* subscript"}
  - {message: "^excess elements in \\w+ initializer", code: C2078, help: *lanes}
  - &iterator-as-pointer
    message: "^(?:no viable conversion from|cannot convert|assigning to) (?=.*__wrap_iter).*\\*'"
    code: C2440
    says: an iterator is used as a pointer, and MSVC's iterators are classes
    help: Write `auto` without the `*`, or use `data()`.
  - {<<: *iterator-as-pointer, message: "^variable '\\w+' with type '(?:const )?auto \\*.*__wrap_iter"}

# Errors inside the standard library that MSVC's has too. They are reported where the project uses the template.
in-templates:
  - message: "deleted|^no matching"
    note: "'std::vector<.*>::__swap_out_circular_buffer'"
    code: C2280
    says: a `vector` copies its elements when it grows, since moving them may throw with MSVC, and these cannot be copied
    help: Delete the copy constructor of the element's type, or give it a `noexcept` move constructor.
  - {message: "^no matching constructor for initialization of '(?!std::)", note: "^in instantiation of function template specialization 'std::make_unique<", at: "_Tp\\(", code: C2665}

# Errors that both compilers give. The group `name` is something that is not declared.
errors:
  - {message: "^use of undeclared identifier '(?P<name>\\w+)'", code: C2065}
  - {message: "^(?:unknown type name|no template named|use of undeclared label) '(?P<name>\\w+)'", code: C2061}
  - {message: "^no (?:member|type) named '(?P<name>\\w+)' in", code: C2039}
  - {message: "^call to undeclared (?:library )?function '(?P<name>\\w+)'", flag: implicit-function-declaration, code: LNK2019}
  - {message: "incomplete (?:definition of )?type '(?:const )?(?:struct )?(?P<name>\\w+)'", code: C2079}
  - {message: "incomplete type|^implicit instantiation of undefined template", code: C2027}
  - {message: "^too (?:few|many) arguments provided to function-like macro", code: C2589, help: Put the function's name in parentheses.}
  - {message: "^(?:function-like macro .* is not defined|invalid token at start of a preprocessor|token is not a valid binary operator|expected value in expression|expected .* in preprocessor)", code: C1017}
  - {message: "^(?:unterminated conditional directive|#(?:endif|else|elif) (?:without|after)|invalid preprocessing directive)", code: C1020}
  - {message: "^(?:expected|extraneous closing brace|unexpected type name|a type specifier is required|function definition is not allowed|missing '}')", code: C2059}
  - {message: "^reference to unresolved using", at: "(?:std::)?aligned_alloc\\b", code: C2039, help: "MSVC has no `aligned_alloc`. Use `_aligned_malloc`."}
  - {message: "^declaration of anonymous struct must be a definition", code: C2332}
  - {message: "^(?:cannot combine with previous|'(?:long|short|unsigned|signed)[\\w ]*' is invalid|field has incomplete)", code: C2632}
  - {message: "^no matching (?:member function|function|constructor|conversion)|^no viable (?:overloaded|conversion)", code: C2665}
  - {message: "^(?:call to .* is ambiguous|use of overloaded operator .* is ambiguous)", code: C2668}
  - {message: "^reference to '\\w+' is ambiguous", code: C2872}
  - {message: "^too (?:few|many) arguments to function call", code: C2660}
  - {message: "^(?:cannot initialize|assigning to .* from incompatible type|non-const lvalue reference to type|binding reference of type|incompatible (?:pointer|integer).* assigning)", code: C2440}
  - {message: "^(?:static_cast|reinterpret_cast|const_cast) from .* (?:is not allowed|casts away)", code: C2440}
  - {message: "^invalid operands to binary expression", code: C2676}
  - {message: "^(?:call to (?:implicitly-)?deleted|overload resolution selected deleted|object of type .* cannot be assigned)", code: C2280}
  - {message: "^(?:redefinition of|typedef redefinition with different types|conflicting types for|class member cannot be redeclared|duplicate member|functions that differ only in their return type)", code: C2371}
  - {message: "^out-of-line (?:definition|declaration) of .* does not match", code: C2511}
  - {message: "marked '(?:override|final)' (?:but does not override|hides)|^only virtual member functions can be marked", code: C3668}
  - {message: "abstract class", code: C2259}
  - {message: "is a (?:private|protected) member of|^calling a private constructor", code: C2248}
  - {message: "^duplicate case value", code: C2196}
  - {message: "^static assertion failed", code: C2338}
  - {message: "^(?:member reference (?:base )?type|called object type|subscripted value is not|indirection requires pointer|expression is not assignable|cannot assign to variable)", code: C2228}
  - {message: "^member initializer '\\w+' does not name", code: C2614}
  - {message: "^variable-sized object may not be initialized|^fields must have a constant size", code: C2131}
  - {message: "^initializer element is not a compile-time constant", code: C2099}
  - {message: "^attribute 'dll(?:ex|im)port' cannot be applied to member", code: C2487, help: Take the export macro off the member.}
  - {message: "^definition of dllimport|^dllimport cannot be applied to non-inline function definition", code: C2491}
  - {message: "cannot be thread local when declared 'dll", code: C2492}
  - {message: "must have external linkage when declared 'dll", code: C2201}
  - {message: "^'#pragma float_control push/pop' can only appear at file", code: C2156, help: Put the pragma outside the function.}
  - {message: "^(?:missing '\\)' after 'defined'|unterminated (?:/\\* comment|function-like macro))", code: C1004}
  - {message: "^use of '\\w+' with tag type that does not match", code: C2011}
  - {message: "^comparison between pointer and integer", code: C2040}
  - {message: "^'(?:case|default|break|continue)' statement not in|^multiple default labels", code: C2046}
  - {message: "^cannot take the address of an rvalue of type '(?:int|long|unsigned|double|float|bool)", code: C2102}
  - {message: "declared as an array with a negative size", code: C2118}
  - {message: "^read-only variable is not assignable|^cannot assign to (?:non-static data member|a variable captured)", code: C2166}
  - {message: "^invalid argument type .* to unary expression", code: C2675}
  - {message: "^statement requires expression of|is not contextually convertible to 'bool'", code: C2451}
  - {message: "^call to non-static member function without an object|^invalid use of (?:'this'|member '\\w+' in static)", code: C2352}
  - {message: "^cannot jump from switch statement", code: C2360}
  - {message: "^cannot jump from this goto statement", unless: permissive, code: C2362}
  - {message: "^member '\\w+' found in multiple base classes|^ambiguous conversion from derived class", code: C2385}
  - {message: "^(?:declaration of reference variable .* requires an|constructor for .* must explicitly initialize the reference)", code: C2530}
  - {message: "^virtual function .* has a different (?:return type|calling convention)", code: C2555}
  - {message: "^'this' argument to member function .* is not marked const", code: C2662}
  - {message: "^declaration of '\\w+' has a different language linkage", code: C2732}
  - {message: "^templates must have C\\+\\+ linkage", code: C2894}
  - {message: "^(?:declaration conflicts with target of using|target of using declaration conflicts)", code: C2874}
  - {message: "^too (?:few|many) template arguments for class template", code: C2976}
  - {message: "^constructor cannot (?:be redeclared|have a return type)", code: C2535}
  - {message: "^reference to non-static member function must be called", code: C3867}
  - {message: "^variable '\\w+' cannot be implicitly captured|^'this' cannot be implicitly captured", code: C3493}
  - {message: "^return type .* must match previous return type|^'auto' in return type deduced as", code: C3487}
  - {message: "^cast to union type from|^cannot cast from type '[^']*' to pointer type", code: C2440}
  - {message: "^(?:used|operand of) type '.*' where arithmetic", code: C2440}
  - {message: "^initializing '.*' with an expression of incompatible type", code: C2440}
  - {message: "^passing '.*' to parameter of incompatible type", code: C2440}
  - {message: "^returning '.*' from a function with incompatible result", code: C2440}

# Errors of clang's alone, which change nothing after them.
ignored:
  - message: "^function-like macro '__has_\\w+' is not defined"
  - message: "'(?:gsl::)?suppress' attribute"
  # MinGW leaves out the intrinsics that are built into clang. MSVC's standard headers declare a few of them too.
  - {flag: &undeclared implicit-function-declaration, message: "^implicitly declaring library function '_", needs: intrin.h}
  - {flag: *undeclared, message: "^implicitly declaring library function '_", needs: windows.h}
  - {flag: *undeclared, message: "^implicitly declaring library function '_(?:BitScan|Interlocked)"}
  - {message: "^copying (?:variable|member subobject) of type 'std::atomic<", needs: permissive}  # `atomic<int> a = 0;`
  - message: "^inheritance model does not match definition|^attribute 'dll..port' cannot be applied to a deleted"

# Errors that MSVC may not give. `says` is the reason.
doubts:
  - {message: "\\b__n(?:64|128)|\\b__m\\d+b?h|vector of \\d+|__vector_size__|\\dx\\d+_t\\b", says: MSVC defines the vector types differently}
  - {message: "\\b(?:stdext|[Cc]oncurrency|winrt|Microsoft|ATL|Platform)\\b|named '_[A-Z]\\w*' in .*'std", says: &library it uses a library of Microsoft's that is not here}
  - {at: "(?:stdext|[Cc]oncurrency|winrt|Microsoft|ATL|Platform)\\b", says: *library}
  - {message: "^static assertion failed.*(?:std::|sizeof\\((?!(?:unsigned )?(?:long|wchar_t|void|size_t|int)\\b))", says: &layout the layout of types differs between the standard libraries}
  - {message: "array with a negative size", line: ".*\\bsizeof\\s*\\(\\s*std::", says: *layout}
  - {message: "^conflicting types for '_", says: clang may declare this intrinsic otherwise than MSVC}
  - {message: "__wrap_iter|__(?:tree|hash|map|list|deque|bit)_\\w*(?:iterator|reference)", says: &iterators MSVC's standard library has other iterators}
  - {message: "^redefinition of|cannot be redeclared", line: ".*\\(.*::(?:const_)?iterator\\b", says: *iterators}
  - {message: "^non-const lvalue reference to type .* cannot bind to a temporary", needs: permissive, says: &lenient "MSVC may accept that without `/permissive-`"}
  - {note: "expects an lvalue for", needs: permissive, says: *lenient}
  - {message: "^cannot initialize a member subobject .* rvalue of type 'int'|^'long float'|^called object type 'int'", needs: permissive, says: *lenient}
  - {message: "^no viable conversion(?!.*(?:wchar_t|wstring|path'))", needs: permissive, windows-only: true, says: *lenient}
  - {message: "^(?:too many arguments to function call|conflicting types for|(?:typedef )?redefinition .*different type.*'(?:unsigned )?long')", needs: c, says: MSVC may only warn of that in C}

# Errors from which clang recovers within the statement. After any other doubt, few errors can be trusted.
contained:
  - {message: "^no matching (?:member )?function for call|^no matching constructor|^no member named '_[A-Z]|^non-const lvalue reference"}
  - {flag: *undeclared}
  - {message: "^(?:use of undeclared identifier|no member named)", at: "\\w+\\s*\\("}
  - {message: "^use of undeclared identifier", at: "\\w+\\s*[,;)|]"}
  - {message: "^no member named", before: "(?:\\.|->)"}

# What MSVC objects to, and no diagnostic of clang's shows. `pattern` is a verbose regular expression, and counts only
# where the preprocessor keeps the lines at which its groups start. With a `level`, it is a warning.
text-checks:
  - code: C3016
    needs: openmp
    unless: "openmp:llvm"
    pattern: >-
      (?P<pragma>\#)\s*pragma\s+omp\s+(?:parallel\s+)?for\b(?:[^\n\\]|\\\n)*\s*
      for\s*\(\s*(?P<at>(?:std::)?(?:size_t|uint\d+_t|unsigned))\b
    says: the index of an OpenMP loop must have a signed type
    help: Use `int64_t`, or compile with `/openmp:llvm`.
  - code: C7660
    needs: openmp
    unless: "openmp:llvm"
    pattern: >-
      \#\s*pragma\s+omp\s+
      (?P<at>task(?:wait|loop)?\b | atomic[ ]+(?:read|write|update|capture)\b | (?:parallel|for)[^\n]*\breduction\s*\(\s*(?:min|max)\s*:)
    says: "`/openmp` is OpenMP 2.0, which lacks this"
    help: Test `_OPENMP` around it, or compile with `/openmp:llvm`.
  - code: C3016
    needs: openmp
    unless: "openmp:llvm"
    pattern: >-
      (?P<pragma>\#)\s*pragma\s+omp\s+(?:parallel\s+)?for\b(?:[^\n\\]|\\\n)*\s*
      (?P<at>for)\s*\( (?: [^;()?:] | :: )* : (?!:) [^;{]* \{
    says: "`/openmp` cannot share out a loop over a range"
    help: Count with a signed index.
  - code: C7660
    needs: openmp
    unless: "openmp:llvm openmp:experimental"
    pattern: \#\s*pragma\s+omp\s+(?:parallel\s+)?(?:for\s+)?(?P<at>simd)\b
    says: "`omp simd` needs `/openmp:experimental`"
    help: Test `_OPENMP` around it, or compile with that option.
  - code: C2124
    pattern: '[=(,] \s* -? (?P<at>\d+\.\d*[fF]?) \s* / \s* 0 (?:\.0*)? [fF]? \s* [;,)]'
    says: a constant is divided by zero
    help: Use `INFINITY`, `NAN` or `std::numeric_limits`.
  - code: C2338
    pattern: '\bstd::(?P<at>uniform_int_distribution) \s*<\s* (?: (?:std::)?u?int8_t | (?:(?:un)?signed\s+)?char ) \s*> \s* [\w({]'
    says: MSVC's random distributions take no type of 8 bits
    help: Draw an `int`, and cast it.
  # Not sure, since the preprocessor may drop it with a macro's argument.
  - code: C4146
    level: 2
    sure: false
    pattern: >-
      (?: [=(,?:&|] | \breturn ) \s* (?P<at>-) (?: (?: \d+ | 0[xX][\da-fA-F]+ ) [uU] [lL]{0,2} | sizeof ) \b
    says: the negative of an unsigned number is still unsigned
    help: Subtract it from `0`, or use a constant such as `UINT_MAX`.
  # clang looks for unreachable code in the source alone, and not in its headers.
  - code: C4702
    level: 4
    pattern: >-
      [;{}] \s* (?: \#[ ]*if [^\n]* \s* )? (?P<first>return) \b [^;{}\#]* ; \s* (?: \#[ ]*endif [^\n]* \s* )+ (?P<at>return) \b
    says: "`return` will never be executed"
    help: Put it under an `#else`.

# Names that MSVC's standard library declares in one header alone, and the other headers that include that one in any
# release from Visual Studio 2022 17.14 on. `objects` are declared elsewhere too, and need the header for a variable.
standard-headers:
  string:
    names: to_string to_wstring stoi stol stoll stoul stoull stof stod getline
    through: ccomplex chrono complex ctgmath filesystem regex sstream stacktrace
  algorithm:
    names: >-
      sort stable_sort partial_sort nth_element transform for_each any_of all_of none_of count_if copy_if unique
      replace shuffle clamp binary_search generate is_sorted partition equal_range minmax minmax_element set_difference
      set_intersection next_permutation
    through: execution filesystem flat_map flat_set mdspan queue random regex
  numeric: {names: accumulate iota inner_product partial_sum gcd lcm, through: execution}
  functional: {names: function bind mem_fn, through: future}
  array: {names: array, through: mdspan ranges}
  optional: {names: optional nullopt, through: algorithm chrono execution filesystem flat_map flat_set mdspan queue random regex}
  variant: {names: variant}
  map: {names: map multimap}
  set: {names: set multiset}
  unordered_map: {names: unordered_map, through: functional future}
  unordered_set: {names: unordered_set}
  deque: {names: deque, through: execution queue stack}
  iomanip: {names: setw setprecision setfill, through: chrono filesystem}
  iostream: {names: cout cerr cin}
  mutex: {names: mutex lock_guard unique_lock call_once, through: condition_variable execution future memory_resource shared_mutex syncstream}
  stdexcept:
    names: runtime_error logic_error invalid_argument out_of_range length_error domain_error overflow_error range_error
    through: >-
      ccomplex chrono codecvt complex condition_variable ctgmath execution filesystem format fstream future iomanip ios
      iostream istream locale memory_resource mutex ostream print queue random regex shared_mutex spanstream sstream
      stack streambuf strstream syncstream system_error
  iterator:
    names: back_inserter front_inserter inserter
    through: >-
      ccomplex chrono codecvt complex ctgmath execution filesystem format fstream iomanip ios iostream istream locale
      ostream print queue random ranges regex spanstream sstream stack strstream syncstream
  sstream: {objects: stringstream ostringstream istringstream, through: ccomplex chrono complex ctgmath filesystem}
  fstream: {objects: fstream ifstream ofstream}
  random: {names: mt19937 mt19937_64 random_device uniform_int_distribution uniform_real_distribution normal_distribution}
  list: {names: list, through: functional future unordered_map unordered_set}
  queue: {names: queue priority_queue, through: execution}
  stack: {names: stack}
  bitset: {names: bitset}
  chrono: {names: "chrono::system_clock chrono::high_resolution_clock", through: filesystem}
  cmath:
    names: sin cos tan tanh exp log log2 log10 pow sqrt floor ceil round fabs fmod erf isnan isinf isfinite
    through: >-
      ccomplex chrono codecvt complex ctgmath filesystem format fstream functional future iomanip ios iostream istream
      locale ostream print random regex spanstream sstream strstream syncstream unordered_map unordered_set valarray
  cctype:
    names: isalpha isalnum isdigit isspace isupper islower tolower toupper
    through: >-
      ccomplex chrono codecvt complex ctgmath execution filesystem format fstream iomanip ios iostream istream locale
      ostream print queue random regex spanstream sstream stack stacktrace streambuf string strstream syncstream

# The same for an older release, with the headers that are known not to include it there.
old-headers:
  algorithm:
    names: min max
    needs: before-2019
    not-through: >-
      cassert cctype cerrno cfloat climits cmath cstdarg cstddef cstdint cstdio cstdlib cstring ctime deque exception
      fstream iomanip iostream limits list map memory new ostream set sstream stack stdexcept string utility vector

# Headers of Microsoft's that include many standard ones.
bring-anything: complex.h ppl.h ppltasks.h concrt.h concurrent_queue.h concurrent_vector.h comdef.h wrl.h yvals.h xstring xutility

# Names in `std` that MSVC declares only from some standard on, where GCC's default or its extensions have them.
newer-names:
  17: optional nullopt variant any string_view filesystem clamp byte gcd lcm apply invoke_result_t scoped_lock
  20: span bit_cast format ranges numbers popcount countr_zero countl_zero endian jthread source_location
