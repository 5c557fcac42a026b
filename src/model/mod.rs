//! The models that users load, train and call.
