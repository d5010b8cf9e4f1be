/// The version of the library and of its programs.
package let tallybookVersion = "1.0.0"
