// Two argot_link_protocol over wires that stall, lose and damage words, with pieces going both ways.
// Each piece and its tag carry its sequence number. A burst is one word of two slots. The RAMs may
// return anything, except from the slots that are watched.
module argot_link_protocol_proof
  import argot_link_pkg::*;
#(
    parameter int Window = 2
) (
    input logic [1:0]                    stall_i,
    input logic [1:0]                    harm_i,
    input logic [1:0][LinkWordWidth+1:0] noise_i,
    input logic [1:0]                    offer_i,
    input logic [1:0]                    ready_i,
    input logic [1:0]                    xon_i
);
  localparam int Bits = $clog2(Window);
  typedef logic [Bits:0] number_t;
  typedef logic [Bits-1:0] address_t;

  wire clk_i = 1'b1;
  logic live_i = 1'b0;
  always_ff @(posedge clk_i) live_i <= 1'b1;

  // Whether a word and its tags hold `count` pieces from `first` on.
  function automatic logic holds(
      logic [2*Bits-1:0] word, logic [1:0] tags, logic [1:0] count, number_t first);
    return (count == 1 || count == 2) && {tags[0], word[0+:Bits]} == first &&
        (count == 1 || {tags[1], word[Bits+:Bits]} == number_t'(first + 1));
  endfunction

  // Whether so many pieces fill so many words, at one or two in each.
  function automatic logic fill(number_t pieces, number_t words);
    return words <= pieces && pieces <= 2 * words;
  endfunction

  for (genvar own = 0; own < 2; own++) begin : g_end
    logic [LinkWordWidth-1:0] tx_word, rx_word;
    logic tx_control, tx_valid, tx_ready, rx_control, rx_valid, rx_intact;
    logic push, in_ready, out_valid, far_xon;
    number_t piece, pushed_q = '0;

    argot_link_protocol #(
        .PieceWidth(Bits), .Channels(1), .Window(Window), .Slots(2), .MaxBurst(2)
    ) u_dut (
        .clk_i, .rst_ni(live_i), .up_i(live_i), .clear_i(!live_i),
        .in_piece_i(pushed_q), .in_valid_i(offer_i[own] && far_xon), .in_ready_o(in_ready),
        .out_piece_o(piece), .out_valid_o(out_valid), .out_ready_i(ready_i[own]),
        .handshake_i('0), .far_handshake_o(), .far_heard_o(),
        .ping_i(1'b0), .echo_o(), .resent_o(),
        .xon_i(xon_i[own]), .far_xon_o(far_xon),
        .tx_word_o(tx_word), .tx_control_o(tx_control), .tx_valid_o(tx_valid),
        .tx_ready_i(tx_ready),
        .rx_word_i(rx_word), .rx_control_i(rx_control), .rx_valid_i(rx_valid),
        .rx_intact_i(rx_intact)
    );

    argot_lossy_wire u_wire (
        .clk_i, .live_i, .stall_i(stall_i[own]), .harm_i(harm_i[own]), .noise_i(noise_i[own]),
        .tx_word_i(tx_word), .tx_control_i(tx_control), .tx_valid_i(tx_valid),
        .tx_ready_o(tx_ready),
        .rx_word_o(g_end[1-own].rx_word), .rx_control_o(g_end[1-own].rx_control),
        .rx_valid_o(g_end[1-own].rx_valid), .rx_intact_o(g_end[1-own].rx_intact)
    );

    assign push = live_i && offer_i[own] && far_xon && in_ready;
    always_ff @(posedge clk_i) pushed_q <= pushed_q + push;

    link_control_t control;
    link_status_t status;
    logic closes;  // a control word is on the wire
    assign control = tx_word;
    assign status  = control.status;
    assign closes  = live_i && tx_valid && tx_control;
  end

  for (genvar own = 0; own < 2; own++) begin : g_way
    `define NEAR g_end[own]
    `define FAR g_end[1-own]
    `define SENDER `NEAR.u_dut.u_replay
    `define FRAMER `NEAR.u_dut.u_framer
    `define RECEIVER `FAR.u_dut.u_receiver
    `define BURSTS `RECEIVER.u_bursts
    `define WRITES(ram) ram.write_i, ram.write_address_i, ram.write_data_i
    `define READS(ram) ram.read_i, ram.read_address_i, ram.read_data_o

    number_t popped_q = '0, held;
    number_t late_q = '0;  // the pieces that have come out since XOFF
    logic offered, pop;

    assign offered = live_i && `FAR.out_valid;
    assign pop = offered && ready_i[1-own];
    assign held = `NEAR.pushed_q - popped_q;

    always_ff @(posedge clk_i) begin
      popped_q <= popped_q + pop;
      late_q   <= xon_i[1-own] ? '0 : late_q + pop;
    end

    argot_rule in_order (offered, `FAR.piece == popped_q && held != '0);
    argot_rule within_the_window (`NEAR.push, held < Window);
    argot_rule a_window_after_xoff (pop && !xon_i[1-own], late_q < Window);

    always_comb begin
      resent : cover (pop && `SENDER.round_o);
      whole_window_after_xoff : cover (late_q == Window);
    end

    // Lemmas. These numbers count from the last acknowledgement that the sender heard.
    number_t base, written, read, next, first, expected, ack, wire_next, wire_first, wire_ack;
    number_t kept, unchecked;  // words at the receiver
    logic round, asked, sending;
    logic arrives;  // the control word of a burst that will be kept
    logic [1:0] count;
    number_t fetched, unfetched;  // the next piece in the receiver's RAM, and how many are there

    assign base = `SENDER.acked_q;
    assign written = `SENDER.write_q - base;
    assign read = `SENDER.read_q - base;
    assign next = `SENDER.next_o - base;
    assign count = `FRAMER.count_q;
    assign first = next - count;
    assign expected = `RECEIVER.expected_q - base;
    assign ack = `RECEIVER.ack_o - base;
    assign wire_next = `NEAR.status.next - base;
    assign wire_first = wire_next - `NEAR.control.count;
    assign wire_ack = `FAR.status.ack - base;
    assign kept = `RECEIVER.kept_q - `RECEIVER.read_q;
    assign unchecked = `RECEIVER.write_q - `RECEIVER.kept_q;
    assign round = `SENDER.round_o;
    assign asked = `RECEIVER.retry_o != round;
    assign sending = `NEAR.tx_valid && !`NEAR.tx_control;
    assign arrives =
        `NEAR.closes && `NEAR.control.count != 0 && !`NEAR.u_wire.spoilt_q && wire_first == expected;
    assign fetched = popped_q + (`FAR.out_valid ? `RECEIVER.count - `RECEIVER.index_q : 0);
    assign unfetched = `RECEIVER.expected_q - fetched;

    // The watched slot of the sender's RAM.
    address_t sent_slot_q, kept_slot_q, age;
    number_t piece;
    logic other_piece, offer_fits;

    always_ff @(posedge clk_i) {sent_slot_q, kept_slot_q} <= {sent_slot_q, kept_slot_q};

    argot_watched_slot #(Bits + 1, Bits) u_piece (
        clk_i, sent_slot_q, `WRITES(`SENDER.u_pieces), `READS(`SENDER.u_pieces), piece, other_piece
    );

    assign age = sent_slot_q - base;
    assign offer_fits = !`SENDER.offer_q || `SENDER.out_piece_o == `SENDER.next_o;

    argot_rule lemma_replay (live_i && age < written, piece == number_t'(base + age));
    argot_rule lemma_offer (live_i, offer_fits);
    argot_rule #(1) other_pieces (live_i && other_piece, offer_fits);

    // The watched slot of the receiver's two RAMs, and the slot before it.
    for (genvar back = 0; back < 2; back++) begin : g_slot
      address_t slot, place;
      logic [2*Bits-1:0] word;
      logic [1:0] tags, count;
      number_t first, after, later_words, later_pieces;
      logic single, other;

      argot_watched_slot #(2 * Bits, Bits) u_word (
          clk_i, slot, `WRITES(`RECEIVER.u_words), `READS(`RECEIVER.u_words), word, other
      );
      argot_watched_slot #(5, Bits) u_burst (
          clk_i, slot, `BURSTS.push, `BURSTS.write_q, `BURSTS.in_data_i,
          `BURSTS.fetch, `BURSTS.read_q, `BURSTS.out_data_o, {single, tags, count},
      );

      assign slot = kept_slot_q - back;
      assign place = slot - `RECEIVER.read_q;
      assign first = {tags[0], word[0+:Bits]};
      assign after = first + count;
      assign later_words = kept - place - 1;
      assign later_pieces = `RECEIVER.expected_q - after;

      argot_rule lemma_kept (
          live_i && place < kept,
          single == (count == 1) && holds(word, tags, count, first) && fill(later_pieces, later_words)
      );
      argot_rule lemma_unchecked (
          arrives && place == kept,
          holds(word, `NEAR.control.tags, `NEAR.control.count, `RECEIVER.expected_q)
      );
    end

    logic head_fits;

    assign head_fits = fill(unfetched, kept) && (!offered || `RECEIVER.index_q < `RECEIVER.count &&
        `RECEIVER.single == (`RECEIVER.count == 1) &&
        holds(`RECEIVER.word, `RECEIVER.tags, `RECEIVER.count, popped_q - `RECEIVER.index_q));

    argot_rule lemma_chain (
        live_i && g_slot[0].place < kept,
        g_slot[0].first == (g_slot[0].place == 0 ? fetched : g_slot[1].after)
    );
    argot_rule lemma_head (live_i, head_fits);
    argot_rule #(1) other_bursts (live_i && g_slot[0].other, head_fits);

    argot_rule lemma_start (
        !live_i, {`NEAR.pushed_q, popped_q, late_q, `NEAR.u_wire.open_q, `NEAR.u_wire.spoilt_q} == '0
    );
    argot_rule lemma_numbers (
        live_i, `SENDER.write_q == `NEAR.pushed_q && `RECEIVER.ack_o == popped_q &&
        ack <= expected && expected <= first && count <= next && next <= read && read <= written &&
        written <= Window
    );
    argot_rule lemma_framer (
        live_i, sending == (count == 2 || `FRAMER.closing_q) && (count == 1 || !`FRAMER.closing_q) &&
        `FRAMER.slot_q == (count == 1 && !sending) && `FRAMER.tags_q >> count == 0 &&
        (count == 0 || !`NEAR.closes && holds(`NEAR.tx_word, `FRAMER.tags_q, count, base + first))
    );
    argot_rule lemma_control (
        `NEAR.closes, `NEAR.status.up && `NEAR.control.count <= 2 && expected <= wire_first &&
        wire_first <= wire_next && wire_next <= written &&
        (`NEAR.status.round == round ? wire_next == next : !asked && next == 0 && wire_first != 0)
    );
    argot_rule lemma_answer (
        `FAR.closes, wire_ack <= ack && (!`FAR.status.xon[0] || late_q <= ack - wire_ack) &&
        (`FAR.status.retry == round ? `SENDER.retry_q == round : asked && wire_ack == expected)
    );
    argot_rule lemma_heard (live_i && `SENDER.retry_q != round, asked && expected == 0);
    argot_rule lemma_gap (
        live_i && asked,
        ack == expected && first != expected && (!`NEAR.closes || wire_first != expected)
    );
    argot_rule lemma_unchecked (
        live_i, kept + unchecked + 0 <= Window && (`NEAR.u_wire.open_q || unchecked == 0) &&
        (`NEAR.u_wire.spoilt_q || `NEAR.u_wire.open_q == (`NEAR.closes && `NEAR.control.count != 0))
    );
    argot_rule lemma_burst (arrives, unchecked == 1);
    argot_rule lemma_queue (
        live_i, unfetched <= expected - ack && `RECEIVER.slot_q == `RECEIVER.index_q &&
        `BURSTS.write_q == Bits'(`RECEIVER.kept_q) &&
        `RECEIVER.fetched_q == `FAR.out_valid && (`FAR.out_valid || kept <= 1) &&
        `BURSTS.read_q == Bits'(`RECEIVER.read_q) &&
        `BURSTS.fill_o == kept + `FAR.out_valid + 0 &&
        (offered || `RECEIVER.index_q == 0)
    );
    argot_rule lemma_ahead (
        live_i, `RECEIVER.first_q == (`RECEIVER.index_q == 0) &&
        (`RECEIVER.first_q || `RECEIVER.last_q && `RECEIVER.tags_q[0] == `RECEIVER.tags[1])
    );
    argot_rule lemma_xoff (live_i, late_q + held + 0 <= Window && (!`NEAR.far_xon || late_q <= ack));
  end
endmodule
