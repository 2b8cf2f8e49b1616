//! Writes the bytes of a model's inputs to standard output, as serve.c does.
//!
//!     rustc --edition 2021 -O serve.rs -C link-args="$(pkg-config --libs headrace)"
//!     ./serve MODEL_FOLDER photo.jpg > inputs.bin

use std::error::Error;
use std::ffi::{c_void, CStr, CString};
use std::io::Write;
use std::os::raw::c_char;
use std::ptr::{null, null_mut};

type Handle = *mut c_void;

#[repr(C)]
struct Image {
    bytes: *const u8,
    size: usize,
}

/// The first member of headrace_tensor, which is all that this program reads.
#[repr(C)]
struct Tensor {
    data: *const u8,
}

#[link(name = "headrace")]
extern "C" {
    fn headrace_error_message(error: Handle) -> *const c_char;
    fn headrace_error_free(error: Handle);
    fn headrace_transform_from_pretrained(
        folder: *const c_char,
        overrides: *const c_char,
        arithmetic: *const c_char,
        out: *mut Handle,
    ) -> Handle;
    fn headrace_transform_free(transform: Handle);
    fn headrace_process(
        transform: Handle,
        images: *const Image,
        count: usize,
        options: *const c_void,
        out: *mut Handle,
    ) -> Handle;
    fn headrace_result_count(result: Handle) -> usize;
    fn headrace_result_tensor(result: Handle, index: usize) -> *const Tensor;
    fn headrace_tensor_bytes(tensor: *const Tensor) -> usize;
    fn headrace_result_free(result: Handle);
}

/// A handle, and the function that frees it.
struct Owned(Handle, unsafe extern "C" fn(Handle));

impl Drop for Owned {
    fn drop(&mut self) {
        unsafe { (self.1)(self.0) }
    }
}

unsafe fn check(error: Handle) -> Result<(), String> {
    if error.is_null() {
        return Ok(());
    }
    let error = Owned(error, headrace_error_free);
    let message = CStr::from_ptr(headrace_error_message(error.0));
    Err(message.to_string_lossy().into_owned())
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, folder, photo]: [String; 3] = Vec::from_iter(std::env::args())
        .try_into()
        .map_err(|_| "usage: serve MODEL_FOLDER IMAGE")?;
    let (folder, file) = (CString::new(folder)?, std::fs::read(photo)?);
    let image = Image { bytes: file.as_ptr(), size: file.len() };
    let mut transform = Owned(null_mut(), headrace_transform_free);
    let mut result = Owned(null_mut(), headrace_result_free);
    unsafe {
        check(headrace_transform_from_pretrained(folder.as_ptr(), null(), null(), &mut transform.0))?;
        check(headrace_process(transform.0, &image, 1, null(), &mut result.0))?;
        for index in 0..headrace_result_count(result.0) {
            let tensor = headrace_result_tensor(result.0, index);
            let bytes = std::slice::from_raw_parts((*tensor).data, headrace_tensor_bytes(tensor));
            std::io::stdout().write_all(bytes)?;
        }
    }
    Ok(())
}
