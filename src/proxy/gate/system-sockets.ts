import type { Endpoint } from "../../model/address.ts";

const RUN = "/(?:var/)?run";

const SYSTEM_SOCKET = new RegExp(
  `^unix:(?:${[
    // Users, groups and host names.
    `${RUN}/(?:nscd|nslcd|avahi-daemon|samba/winbindd)/|/var/lib/sss/pipes/|/var/lib/samba/winbindd`,
    // The log, and the service manager.
    `/dev/log$|${RUN}/(?:user/\\d+/)?systemd/|@/org/freedesktop/`,
    // D-Bus.
    `${RUN}/dbus/|${RUN}/user/\\d+/(?:bus$|at-spi/)|@?/tmp/dbus-`,
    // The display and its sound.
    `@?/tmp/\\.(?:X11|ICE)-unix/|.*/wayland-\\d+$|${RUN}/user/\\d+/(?:pulse/|pipewire-)`,
  ].join("|")})`,
);

/** Whether a Unix socket is part of the machine, and no server that a run depends on. Those pass in every mode. */
export function isSystemSocket({ host }: Endpoint): boolean {
  return SYSTEM_SOCKET.test(host);
}
