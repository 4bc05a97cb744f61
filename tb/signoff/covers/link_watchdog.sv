bind argot_link_watchdog argot_cover #("link: dead while down, dead while up", 2) u_dead (
    .clk_i, .rst_ni, .hit_i(2'(dead_o) << up_i));
bind argot_link_watchdog argot_cover #("link: up again after a loss") u_lost (
    .clk_i, .rst_ni, .hit_i(lost_o && up_i));
