//! `Debug` output that matches Tokio's.

use tachio::sync::{broadcast, mpsc, oneshot, watch};

#[test]
fn oneshot_endpoints_show_their_state() {
    let (sender, mut receiver) = oneshot::channel::<u8>();
    receiver.close();
    assert_eq!(
        format!("{sender:?}"),
        "Sender { inner: Some(Inner { state: State { is_complete: false, is_closed: true, \
         is_rx_task_set: false, is_tx_task_set: false } }) }"
    );
    assert!(receiver.try_recv().is_err());
    assert_eq!(format!("{receiver:?}"), "Receiver { inner: None }");
}

#[test]
fn opaque_handles_show_their_names() {
    let (sender, receiver) = broadcast::channel::<u8>(1);
    assert_eq!(
        format!("{sender:?} {:?} {receiver:?}", sender.downgrade()),
        "broadcast::Sender broadcast::WeakSender broadcast::Receiver"
    );
    let (sender, _) = mpsc::channel::<u8>(1);
    assert_eq!(format!("{:?}", sender.downgrade()), "WeakSender");
}

#[test]
fn watch_reference_shows_its_value() {
    let (_sender, receiver) = watch::channel(5);
    assert_eq!(
        format!("{:?}", receiver.borrow()),
        "Ref { inner: 5, has_changed: false }"
    );
}
