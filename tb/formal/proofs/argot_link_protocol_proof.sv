// Two argot_link_protocol over wires that stall, lose and damage words, with pieces going both ways.
// Each piece and its tag carry its sequence number. A word has two slots. The RAMs may return
// anything, except from the slots that are watched.
module argot_link_protocol_proof
  import argot_link_pkg::*;
#(
    parameter int Window = 4,
    parameter int Burst  = 4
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
  typedef address_t [1:0] word_t;
  typedef logic [Burst-1:0] tags_t;
  typedef logic [$clog2(Burst+1)-1:0] count_t;

  wire clk_i = 1'b1;
  logic live_i = 1'b0;
  always_ff @(posedge clk_i) live_i <= 1'b1;

  // These functions serve the lemmas.

  // Whether a word holds the pieces from `first` on, of which `left` remain in their burst.
  function automatic logic word_holds(word_t word, number_t first, number_t left);
    return word[0] == address_t'(first) && (left == 1 || word[1] == address_t'(first + 1));
  endfunction

  // The tags of `count` pieces from `first` on, which are the top bits of their numbers.
  function automatic tags_t tags_of(number_t first, count_t count);
    tags_t wrapped;
    wrapped = tags_t'('1) << number_t'(Window - address_t'(first));
    return (first[Bits] ? ~wrapped : wrapped) & ~(tags_t'('1) << count);
  endfunction

  function automatic number_t words_of(count_t count);
    return (count >> 1) + count[0];
  endfunction

  // A burst that the receiver has kept, and how much it has kept since.
  typedef struct packed {
    logic single;
    tags_t tags;
    count_t count;
    number_t first;
    number_t later_bursts, later_words, later_pieces;
  } kept_t;

  function automatic logic fits(kept_t kept);
    return kept.count <= Burst && kept.single == (kept.count == 1) &&
        kept.tags == tags_of(kept.first, kept.count) && kept.later_bursts <= kept.later_words &&
        kept.later_words <= kept.later_pieces && (kept.later_bursts != 0 || kept.later_pieces == 0);
  endfunction

  // Whether a burst comes after an older one: at once, if there is none between them.
  function automatic logic follows(kept_t kept, kept_t older);
    logic [Bits+1:0] words, pieces;
    words  = kept.later_words + words_of(kept.count);
    pieces = kept.later_pieces + kept.count;
    if (older.later_bursts == kept.later_bursts + 1)
      return older.later_words == words && older.later_pieces == pieces;
    return older.later_words >= words && older.later_pieces >= pieces;
  endfunction

  // Whether a word that has so many later ones is right, if it is one of this burst's.
  function automatic logic agrees(kept_t kept, word_t word, number_t later_words);
    number_t behind, index;
    behind = later_words - kept.later_words;
    index  = 2 * (words_of(kept.count) - 1 - behind);
    return later_words < kept.later_words || behind >= words_of(kept.count) ||
        word_holds(word, kept.first + index, kept.count - index);
  endfunction

  for (genvar own = 0; own < 2; own++) begin : g_end
    logic [LinkWordWidth-1:0] tx_word, rx_word;
    logic tx_control, tx_valid, tx_ready, rx_control, rx_valid, rx_intact;
    logic push, in_ready, out_valid, far_xon;
    number_t piece, pushed_q = '0;

    argot_link_protocol #(
        .PieceWidth(Bits), .Channels(1), .Window(Window), .Slots(2), .MaxBurst(Burst)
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
    `define PORTS(ram) ram.write_i, ram.write_address_i, ram.write_data_i, \
        ram.read_i, ram.read_address_i, ram.read_data_o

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
    count_t count, wire_count;
    logic round, asked, sending;

    assign base = `SENDER.acked_q;
    assign written = `SENDER.write_q - base;
    assign read = `SENDER.read_q - base;
    assign next = `SENDER.next_o - base;
    assign count = `FRAMER.count_q;
    assign first = next - count;
    assign expected = `RECEIVER.expected_q - base;
    assign ack = `RECEIVER.ack_o - base;
    assign wire_next = `NEAR.status.next - base;
    assign wire_count = `NEAR.control.count;
    assign wire_first = wire_next - wire_count;
    assign wire_ack = `FAR.status.ack - base;
    assign round = `SENDER.round_o;
    assign asked = `RECEIVER.retry_o != round;
    assign sending = `NEAR.tx_valid && !`NEAR.tx_control;

    argot_rule lemma_start (
        !live_i, {`NEAR.pushed_q, popped_q, late_q, `NEAR.u_wire.open_q, `NEAR.u_wire.spoilt_q} == '0
    );
    argot_rule lemma_numbers (
        live_i, `SENDER.write_q == `NEAR.pushed_q && `RECEIVER.ack_o == popped_q &&
        ack <= expected && expected <= first && count <= next && next <= read && read <= written &&
        written <= Window
    );
    argot_rule lemma_control (
        `NEAR.closes, `NEAR.status.up && `NEAR.control.count <= Burst && expected <= wire_first &&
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
    argot_rule lemma_xoff (live_i, late_q + held + 0 <= Window && (!`NEAR.far_xon || late_q <= ack));

    // The sender's RAM, by one watched slot, and its framer.
    address_t piece_slot_q, age;
    number_t piece;
    logic other_piece, offer_fits;

    always_ff @(posedge clk_i) piece_slot_q <= piece_slot_q;

    argot_watched_slot #(Bits + 1, Bits) u_piece (
        clk_i, piece_slot_q, `PORTS(`SENDER.u_pieces), piece, other_piece
    );

    assign age = piece_slot_q - base;
    assign offer_fits = !`SENDER.offer_q || `SENDER.out_piece_o == `SENDER.next_o;

    argot_rule lemma_replay (live_i && age < written, piece == number_t'(base + age));
    argot_rule lemma_offer (live_i, offer_fits);
    argot_rule #(1) other_pieces (live_i && other_piece, offer_fits);
    argot_rule lemma_framer (
        live_i, count <= Burst && sending == (count[0] ? `FRAMER.closing_q : count != 0) &&
        (count[0] || !`FRAMER.closing_q) && `FRAMER.slot_q == (count[0] && !sending) &&
        `FRAMER.tags_q == tags_of(base + first, count) && (count == 0 ||
        !`NEAR.closes && word_holds(`NEAR.tx_word, `SENDER.next_o - 2 + count[0], 2 - count[0]))
    );
    argot_rule lemma_tags (
        `NEAR.closes, tags_t'(`NEAR.control.tags) == tags_of(base + wire_first, wire_count)
    );

    // The receiver's words, by one watched slot. The kept ones are followed by the unchecked ones.
    address_t word_slot_q, place;
    word_t word;
    number_t kept, unchecked, gone, index;
    logic other_word, word_kept, arriving;

    always_ff @(posedge clk_i) word_slot_q <= word_slot_q;

    argot_watched_slot #(2 * Bits, Bits) u_word (
        clk_i, word_slot_q, `PORTS(`RECEIVER.u_words), word, other_word
    );

    assign kept = `RECEIVER.kept_q - `RECEIVER.read_q;
    assign unchecked = `RECEIVER.write_q - `RECEIVER.kept_q;
    assign place = word_slot_q - `RECEIVER.read_q;
    assign word_kept = live_i && place < kept;
    assign index = 2 * (place - kept);
    // The words of the sender's burst that have crossed the wire, and whether it may yet be kept.
    assign gone = `NEAR.closes ? words_of(wire_count) : words_of(count) - (count != 0);
    assign arriving =
        live_i && !`NEAR.u_wire.spoilt_q && (`NEAR.closes ? wire_first : first) == expected;

    argot_rule lemma_unchecked (
        live_i, kept + unchecked + 0 <= Window && (`NEAR.u_wire.open_q || unchecked == 0) &&
        (`NEAR.u_wire.spoilt_q || `NEAR.u_wire.open_q == (gone != 0))
    );
    argot_rule lemma_all_arrive (arriving, unchecked == gone);
    argot_rule lemma_arrived (
        arriving && number_t'(place - kept) < unchecked,
        word_holds(word, `RECEIVER.expected_q + index, (`NEAR.closes ? wire_count : count) - index)
    );

    // The receiver's bursts: the one that it offers, and any two slots of their RAM. When it offers
    // none, the head is an empty burst.
    kept_t head;
    count_t taken;
    logic other_burst, head_fits, head_word_fits;

    assign taken = `RECEIVER.index_q;
    assign {head.single, head.tags, head.count} = offered ? `BURSTS.out_data_o : '0;
    assign head.first = popped_q - taken;
    assign head.later_bursts = `BURSTS.fill_o - offered;
    assign head.later_words = kept + offered + (taken >> 1) - words_of(head.count);
    assign head.later_pieces = `RECEIVER.expected_q - head.first - head.count;
    assign other_burst = g_slot[0].other && g_slot[1].other;
    assign head_fits = fits(head) && offered == (head.count != 0) && head.later_words <= kept &&
        head.later_pieces <= expected - ack && (!word_kept || agrees(head, word, kept - 1 - place));
    assign head_word_fits = !offered || agrees(head, `RECEIVER.word, kept);

    argot_fifo_lemmas #(Window) lemma_bursts (
        live_i, `BURSTS.write_q, `BURSTS.read_q, `BURSTS.fill_o, `FAR.out_valid
    );
    argot_rule lemma_head (live_i, head_fits && head_word_fits);
    argot_rule #(1) other_heads (live_i && other_burst, head_fits);
    argot_rule #(1) other_words (live_i && (other_burst || other_word), head_word_fits);
    argot_rule lemma_unpacking (
        live_i, `RECEIVER.fetched_q == offered && `RECEIVER.first_q == (taken == 0) &&
        `RECEIVER.slot_q == taken[0] && (taken == 0 || taken < head.count &&
        `RECEIVER.last_q == (taken + 1 == head.count) && `RECEIVER.tags_q == head.tags >> taken)
    );

    for (genvar one = 0; one < 2; one++) begin : g_slot
      address_t slot_q, place;
      number_t first_q, kept_q;  // its first piece, and the word after its last
      kept_t burst;
      logic other, stored;

      always_ff @(posedge clk_i) begin
        slot_q <= slot_q;
        if (`BURSTS.push && `BURSTS.write_q == slot_q)
          {first_q, kept_q} <= {`RECEIVER.expected_q, `RECEIVER.write_q};
      end

      argot_watched_slot #(1 + Burst + $bits(count_t), Bits) u_burst (
          clk_i, slot_q, `BURSTS.push, `BURSTS.write_q, `BURSTS.in_data_i,
          `BURSTS.fetch, `BURSTS.read_q, `BURSTS.out_data_o,
          {burst.single, burst.tags, burst.count}, other
      );

      assign place = slot_q - `BURSTS.read_q;
      assign stored = live_i && place < head.later_bursts;
      assign burst.first = first_q;
      assign burst.later_bursts = head.later_bursts - 1 - place;
      assign burst.later_words = `RECEIVER.kept_q - kept_q;
      assign burst.later_pieces = `RECEIVER.expected_q - first_q - burst.count;

      argot_rule lemma_burst (stored, fits(burst) && burst.count != 0);
      argot_rule lemma_word (stored && word_kept, agrees(burst, word, kept - 1 - g_way[own].place));
      argot_rule lemma_order (
          stored && g_slot[1-one].place < place, follows(burst, g_slot[1-one].burst)
      );
      argot_rule lemma_after_head (stored, follows(burst, head));
      argot_rule #(1) after_other_heads (stored && g_slot[1-one].other, follows(burst, head));
    end
  end
endmodule
