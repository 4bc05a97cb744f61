bind argot_link_framer argot_cover #("link: sends an idle word, a lone piece, a full burst", 3) u_bursts (
    .clk_i, .rst_ni,
    .hit_i({count_q == Burst, closing_q && count_q == 1, between_o && rest_q == '0}));
bind argot_link_framer argot_cover #("link: a piece waits behind a word that is part empty") u_closing (
    .clk_i, .rst_ni, .hit_i(closing_q && in_valid_i));
bind argot_link_framer argot_cover #("link: the PHY stalls a data word, a control word", 2) u_stall (
    .clk_i, .rst_ni, .hit_i(2'(!free) << out_control_o));
